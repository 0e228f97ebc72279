//! The checks that decide whether Proofload's engine got a program wrong.
