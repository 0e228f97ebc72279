//! The `proofload` command.

mod cli;

/// A case makes thousands of small allocations, which take a sixth of its time with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
