//! A worker's life: take a job, answer it, and again, until the parent hangs up.

use std::io;
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process;

use proofload_ir::Program;
use proofload_opt::Pass;
use proofload_oracle::{
    Backend, Blame, Case, Checker, Config, Effort, Failure, Isolation, Outside, Recipe, Reference,
    Stages, Subject, Tally, Target, Verdict, cpu_time_of_children,
};

use crate::Shard;
use crate::protocol::{Channel, Job, Lines, Order, Reply, Setup, Usage};
use crate::watchdog::{self, Watchdog};

pub(crate) fn serve(pass: Option<Pass>) -> ! {
    // The only way out is a closed socket, and then nobody is left to tell.
    let _ = Server::start(pass).and_then(Server::run);
    process::exit(0)
}

struct Server {
    channel: Channel,
    checker: Checker,
    watchdog: Watchdog,
    /// The latest program, since one is usually checked under several configs in a row.
    latest: Option<Loaded>,
}

struct Loaded {
    text: String,
    subject: Subject,
    reference: Result<Reference, Failure>,
}

impl Server {
    /// The socket comes as standard input, which leaves standard output to whatever a pass prints.
    fn start(pass: Option<Pass>) -> io::Result<Self> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let watchdog = Watchdog::start(Channel::new(socket.try_clone()?));
        let mut channel = Channel::new(socket);
        let Setup { limits, pass_command, toolchain } = channel.receive()?;
        let mut checker = Checker::default();
        checker.limits = limits.into();
        checker.use_toolchain(toolchain);
        checker.outside = pass.map(Outside::Pass).or(pass_command.map(Outside::Command));
        #[expect(unsafe_code, reason = "this is where a process becomes a worker")]
        // SAFETY: this process does nothing but jobs from here on, and its parent expects it to die.
        let isolation = unsafe { Isolation::assume() };
        checker.isolation = Some(isolation);
        channel.send(&Reply::Ready)?;
        Ok(Self { channel, checker, watchdog, latest: None })
    }

    fn run(mut self) -> io::Result<()> {
        loop {
            let Order { job, timeout } = self.channel.receive()?;
            self.watchdog.allow(timeout);
            let reply = match job {
                Job::Cases { recipe, seed, shard, turns } => {
                    self.cases(&recipe, seed, shard, turns)?
                }
                Job::Generate { recipe, seed, case } => {
                    Reply::Program(Case::from_seed(&recipe, seed, case).map(|case| case.to_file()))
                }
                Job::Check { program, config } => {
                    Reply::Verdict(self.check(program, config).unwrap_or_else(Verdict::Error))
                }
                Job::Blame { program, config, effort } => {
                    Reply::Blame(self.blame(program, config, effort))
                }
                Job::Dossier { program, failure } => self.dossier(&program, &failure),
                Job::Execute { program, config, backend } => Reply::Verdict(
                    self.execute(&program, config, backend).unwrap_or_else(Verdict::Error),
                ),
            };
            self.watchdog.allow(None);
            self.channel.send(&reply)?;
        }
    }

    fn cases(
        &mut self,
        recipe: &Recipe,
        seed: u64,
        shard: Shard,
        turns: Range<u64>,
    ) -> io::Result<Reply> {
        let is_outside = recipe.target().and_then(Target::language).is_some();
        let clock =
            || watchdog::cpu_time() + is_outside.then(cpu_time_of_children).unwrap_or_default();
        let (start, mut tally) = (clock(), Tally::default());
        // What other jobs spent is no part of the campaign.
        Stages::take();
        if is_outside {
            let cases =
                turns.clone().flat_map(|turn| Case::from_seed(recipe, seed, shard.case(turn)));
            self.checker.look_ahead(&cases.collect::<Vec<_>>());
        }
        for turn in turns {
            self.watchdog.renew();
            let verdict = match Case::from_seed(recipe, seed, shard.case(turn)) {
                Ok(case) => self.checker.check_case(&case, &mut tally),
                Err(failure) => failure.into(),
            };
            let passed = matches!(verdict, Verdict::Passed | Verdict::Inconclusive(_));
            self.channel.send(&Reply::Case(std::mem::take(&mut tally.totals), verdict))?;
            if !passed {
                break;
            }
        }
        let cpu = clock().saturating_sub(start);
        let usage =
            Usage { cpu, stages: Stages::take(), resident_bytes: watchdog::resident_bytes() };
        Ok(Reply::Batch(Box::new(tally), usage))
    }

    fn check(&mut self, text: String, config: Lines) -> Result<Verdict, String> {
        let Loaded { subject, reference, .. } = Loaded::of(text, &mut self.latest, &self.checker)?;
        Ok(match reference {
            Ok(reference) => {
                self.checker.check_against(subject, reference, &read(config)?, &mut ())
            }
            Err(failure) => failure.clone().into(),
        })
    }

    fn blame(&mut self, text: String, config: Lines, effort: Effort) -> Option<Blame> {
        let Loaded { subject, reference, .. } =
            Loaded::of(text, &mut self.latest, &self.checker).ok()?;
        self.checker.blame(subject, reference.as_ref().ok()?, &read(config).ok()?, effort)
    }

    fn dossier(&self, text: &str, failure: &Failure) -> Reply {
        let dossier = load(text).ok().and_then(|subject| {
            let config = Config::from_lines(&subject.config).ok()?;
            self.checker.dossier(&subject, &config, failure).transpose()
        });
        match dossier {
            Some(Err(error @ Verdict::Error(_))) => Reply::Verdict(error),
            dossier => Reply::Dossier(dossier.and_then(Result::ok)),
        }
    }

    fn execute(&mut self, text: &str, config: Lines, backend: Backend) -> Result<Verdict, String> {
        // If the parent has gone, sending the verdict fails too, and that ends the worker.
        let report = |run| drop(self.channel.send(&Reply::Run(run)));
        let ended = self.checker.execute(&load(text)?, &read(config)?, backend, report);
        Ok(ended.err().unwrap_or(Verdict::Passed))
    }
}

impl Loaded {
    fn of<'a>(
        text: String,
        latest: &'a mut Option<Self>,
        checker: &Checker,
    ) -> Result<&'a Self, String> {
        let loaded = match latest.take() {
            Some(loaded) if loaded.text == text => loaded,
            _ => {
                let subject = load(&text)?;
                Self { reference: Reference::new(&subject, &checker.limits), subject, text }
            }
        };
        Ok(latest.insert(loaded))
    }
}

fn load(text: &str) -> Result<Subject, String> {
    let program = text.parse::<Program>().map_err(|error| error.to_string())?;
    Subject::new(program).map_err(|errors| errors[0].to_string())
}

fn read(config: Lines) -> Result<Config, String> {
    Config::from_lines(&Vec::from(config)).map_err(|error| error.to_string())
}
