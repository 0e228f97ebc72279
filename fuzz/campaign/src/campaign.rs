//! Dealing cases out to workers, and keeping the score.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use proofload_oracle::{Failure, Recipe, Target, config_line};

use crate::recorder::Recorder;
use crate::triage::{Triaged, discard};
use crate::worker::Batch;
use crate::{Error, Group, Harness, Shard, Summary, Worker};

/// How long a batch should take: long enough to hide its messages, short enough to stop promptly.
const BATCH_TIME: Duration = Duration::from_millis(100);
const PROGRESS_PERIOD: Duration = Duration::from_millis(200);

/// What to fuzz, and for how long.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Campaign {
    /// With the recipe, this decides every case.
    pub seed: u64,
    /// What to ask of the generator, and which parts of the config not to draw.
    pub recipe: Recipe,
    /// Which of the seed's cases to check.
    pub shard: Shard,
    /// Stops after so many of the seed's cases, of which a shard checks its share.
    pub cases: Option<u64>,
    /// Stops after so long on the clock.
    pub time: Option<Duration>,
    /// Stops at the first finding that is not known.
    pub stop_at_first: bool,
    /// Whether to reduce the first case of each group.
    pub reduce: bool,
    /// How many workers run at once.
    pub jobs: NonZeroUsize,
    /// The folder for findings. It is made when there is something to put in it.
    pub out: PathBuf,
    /// Whether to keep a record in the folder even if nothing is found. An interrupted campaign
    /// that has one carries on where it stopped.
    pub record: bool,
    /// The signatures that are known already.
    pub known: BTreeSet<String>,
}

/// Hears how a campaign is going, a few times a second, and may interrupt it.
pub type Progress<'a> = dyn FnMut(&Summary) -> ControlFlow<()> + 'a;

/// What the threads that drive the workers share.
#[derive(Default)]
struct Table {
    summary: Summary,
    next_turn: u64,
    /// The first turn of each batch that is out.
    dealt: BTreeSet<u64>,
    /// For each key whose first case is being reduced, how many cases have it.
    reducing: BTreeMap<String, u64>,
    /// For each other key, the position of its group.
    settled: BTreeMap<String, usize>,
    stopping: bool,
    is_interrupted: bool,
}

impl Campaign {
    /// A campaign on one worker that never stops by itself, with findings going to `findings`.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            recipe: Recipe::default(),
            shard: Shard::default(),
            cases: None,
            time: None,
            stop_at_first: false,
            reduce: true,
            jobs: NonZeroUsize::MIN,
            out: crate::folder::FINDINGS.into(),
            record: false,
            known: BTreeSet::new(),
        }
    }

    /// Runs the campaign to its end.
    ///
    /// # Errors
    ///
    /// If a worker cannot be started, or the folder cannot be written. What was saved stays.
    pub fn run(&self, harness: &Harness) -> Result<Summary, Error> {
        self.run_with_progress(harness, &mut |_| ControlFlow::Continue(()))
    }

    /// [`Self::run`], telling `progress` how it is going.
    ///
    /// # Errors
    ///
    /// As for [`Self::run`].
    pub fn run_with_progress(
        &self,
        harness: &Harness,
        progress: &mut Progress,
    ) -> Result<Summary, Error> {
        let mut campaign = self.clone();
        if let Some(outside) = harness.outside() {
            campaign.recipe.pin(config_line("outside-pass", [outside.name()]));
        }
        campaign.recipe.validate().map_err(|error| Error::Check(error.to_string()))?;
        campaign.conduct(harness, progress)
    }

    fn conduct(&self, harness: &Harness, progress: &mut Progress) -> Result<Summary, Error> {
        let mut summary = Summary::new(self.seed, self.shard, self.recipe.clone());
        let mut recorder = Recorder::new(self);
        recorder.resume(&mut summary)?;
        recorder.write(&summary)?;
        let next_turn = summary.checked_up_to;
        let table = Mutex::new(Table { summary, next_turn, ..Table::default() });
        let (start, (sender, endings)) = (Instant::now(), mpsc::channel());
        let (mut result, mut interrupted) = (Ok(()), false);
        thread::scope(|scope| {
            for sender in vec![sender; self.jobs.get()] {
                let (table, mut worker) = (&table, harness.worker());
                scope.spawn(move || sender.send(self.drive(&mut worker, table, start)));
            }
            loop {
                let ending = match endings.recv_timeout(PROGRESS_PERIOD) {
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                    ending => ending.unwrap_or(Ok(())),
                };
                let summary = lock(&table).snapshot(start);
                interrupted |= progress(&summary).is_break();
                if result.is_ok() {
                    result = ending.and_then(|()| recorder.write_if_due(&summary));
                }
                let mut table = lock(&table);
                table.is_interrupted = interrupted || result.is_err();
                table.stopping |= table.is_interrupted;
            }
        });
        let mut table = lock(&table);
        table.summary.finished = !interrupted && result.is_ok();
        table.summary.findings.sort_by_key(|group| group.first_case);
        let summary = table.snapshot(start);
        result.and(recorder.write(&summary)).map(|()| summary)
    }

    /// Keeps one worker busy.
    fn drive(
        &self,
        worker: &mut Worker,
        table: &Mutex<Table>,
        start: Instant,
    ) -> Result<(), Error> {
        let least = self.recipe.target().map_or(1, Target::batch_size);
        let mut size = least;
        while let Some(dealt) = self.deal(table, size, start) {
            let (mut turns, began) = (dealt.clone(), Instant::now());
            while !turns.is_empty() && !self.is_over(&lock(table), start) {
                let batch = worker.cases(&self.recipe, self.seed, self.shard, turns.clone())?;
                turns.start += batch.tally.totals.cases;
                lock(table).count(&batch);
                if let Some(failure) = batch.failure {
                    self.file(worker, table, self.shard.case(turns.start - 1), failure)?;
                }
            }
            let mut table = lock(table);
            table.dealt.remove(&dealt.start);
            table.dealt.extend(turns.next());
            size =
                if began.elapsed() < BATCH_TIME { size * 2 } else { size.div_ceil(2).max(least) };
        }
        Ok(())
    }

    fn deal(&self, table: &Mutex<Table>, size: u64, start: Instant) -> Option<Range<u64>> {
        let mut table = lock(table);
        let turns = table.next_turn
            ..(table.next_turn + size).min(self.shard.share(self.cases.unwrap_or(u64::MAX)));
        if turns.is_empty() || self.is_over(&table, start) {
            return None;
        }
        table.next_turn = turns.end;
        table.dealt.insert(turns.start);
        Some(turns)
    }

    fn is_over(&self, table: &Table, start: Instant) -> bool {
        table.stopping || self.time.is_some_and(|time| start.elapsed() >= time)
    }

    /// Counts a failed case in its group. The first of its kind is saved and reduced.
    fn file(
        &self,
        worker: &mut Worker,
        table: &Mutex<Table>,
        case: u64,
        failure: Failure,
    ) -> Result<(), Error> {
        let triaged = Triaged::new(self, worker, case, failure)?;
        let key = triaged.key();
        if lock(table).count_in_group(&key) {
            return Ok(());
        }
        let group = triaged.into_group(self, worker.harness(), &|| lock(table).is_interrupted)?;
        let mut table = lock(table);
        table.stopping |= self.stop_at_first && !group.known;
        table.settle(key, group);
        Ok(())
    }
}

impl Table {
    /// Counts a case with this key, and says whether one came before it.
    fn count_in_group(&mut self, key: &str) -> bool {
        if let Some(&group) = self.settled.get(key) {
            self.summary.findings[group].count += 1;
            return true;
        }
        let waiting = self.reducing.entry(key.into()).or_default();
        *waiting += 1;
        *waiting > 1
    }

    /// Takes in the group that the first case with `key` has reduced to.
    fn settle(&mut self, key: String, group: Group) {
        let (groups, count) = (&mut self.summary.findings, self.reducing.remove(&key).unwrap_or(1));
        let known = groups.iter().position(|known| known.signature == group.signature);
        self.settled.insert(key, known.unwrap_or(groups.len()));
        match known {
            Some(known) => {
                groups[known].count += count;
                discard([Some(group.original), group.reduced, group.dossier]);
            }
            None => groups.push(Group { count, ..group }),
        }
    }

    fn count(&mut self, batch: &Batch) {
        self.summary.tally += &batch.tally;
        self.summary.cpu_seconds += batch.usage.cpu.as_secs_f64();
        self.summary.stages += batch.usage.stages;
        self.summary.worker_bytes = self.summary.worker_bytes.max(batch.usage.resident_bytes);
    }

    fn snapshot(&mut self, start: Instant) -> Summary {
        self.summary.seconds = start.elapsed().as_secs_f64();
        self.summary.checked_up_to = self.dealt.first().copied().unwrap_or(self.next_turn);
        self.summary.mark_time();
        self.summary.clone()
    }
}

fn lock(table: &Mutex<Table>) -> MutexGuard<'_, Table> {
    table.lock().unwrap_or_else(PoisonError::into_inner)
}
