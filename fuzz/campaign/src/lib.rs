//! Proofload's fuzzing campaigns: workers, findings and their folders.
