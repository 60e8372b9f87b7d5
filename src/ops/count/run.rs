//! One run of a count or of a list.

use std::ops::ControlFlow;

use super::parts::Parts;
use super::prediction::{MAX_PREDICTION, Resources};
use super::saved::{SavedCount, contradiction};
use super::{Count, Counted, Shard};
use crate::figure::Problem;
use crate::methods::search::Counter;
use crate::methods::{self, CountName, PartCounter, Prepared, Proof};
use crate::ops::driver::{Driver, SET_UP_UNFINISHED, Saving, SetUp};
use crate::ops::request::Request;
use crate::ops::settings::Settings;
use crate::ops::stored;
use crate::run::{Pool, Stop, Stops, Streams, allowed_threads};
use crate::sampler::Simd;
use crate::stats::Work;
use crate::store::Store;
use crate::{Cancel, Error};

impl Count {
    fn open(&self) -> Result<(Problem, Store), Error> {
        self.settings.check()?;
        let shards = Vec::from_iter(self.shards.iter().map(|shard| shard.number));
        let store = self.problem.open(self.settings.directory.as_deref(), &shards)?;
        let problem = self.problem.resolve(&store)?;
        if problem.order() == Some(0) {
            return Err(Error::input("there is no square of order 0: choose an order from 1 up"));
        }
        stored::check_problem(&store, &problem)?;
        Ok((problem, store))
    }

    fn resources(&self, shards: u64) -> Result<Resources, Error> {
        let threads = allowed_threads(self.settings.machine.threads)?;
        Ok(Resources {
            threads,
            may_take_years: self.settings.stops.seconds.is_some() || shards > 1,
        })
    }

    /// Makes a counter with its predicted CPU time, and checks that it can finish.
    fn prepare<C: Send>(
        &self,
        problem: &Problem,
        resources: Resources,
        driver: &mut Driver<'_>,
        make: impl FnOnce(Simd, &Cancel) -> Result<Prepared<(C, f64)>, Error> + Send,
    ) -> Result<SetUp<C>, Error> {
        let simd = self.settings.machine.simd.resolve()?;
        driver.check_symmetries(problem)?;
        Ok(match driver.set_up(|interrupt| make(simd, interrupt))? {
            SetUp::Ready((counter, cpu_seconds)) => {
                resources.check(cpu_seconds, &mut driver.observer)?;
                SetUp::Ready(counter)
            }
            SetUp::Proven(proof) => SetUp::Proven(proof),
            SetUp::Stopped(stop) => {
                driver.observer.warn(SET_UP_UNFINISHED);
                SetUp::Stopped(stop)
            }
        })
    }

    /// The shards to count, and the saved count that they continue, if any part of that is
    /// finished.
    fn work_to_do(&self, saved: Vec<SavedCount>) -> (Vec<Shard>, Option<SavedCount>) {
        let last = saved.last().filter(|_| self.problem.resumes && self.shards.is_empty());
        let mut shards = self.shards.clone();
        shards.extend(last.into_iter().flat_map(SavedCount::shards));
        if shards.is_empty() {
            shards.push(Shard { number: 0, of: 1 });
        }
        let alike = saved.into_iter().filter(|count| count.id.shards == shards[0].of);
        let furthest = SavedCount::furthest(alike).filter(|count| count.share_done() > 0.0);
        (shards, furthest)
    }

    pub(super) fn count(&self, driver: &mut Driver<'_>) -> Result<Counted, Error> {
        let (problem, mut store) = self.open()?;
        let all_saved = store.stored_run(&problem.key()).map(|run| SavedCount::all(&problem, run));
        let mut all_saved = all_saved.unwrap_or_default();
        if all_saved.last().is_some_and(|count| !count.can_go_on()) {
            driver
                .observer
                .note("This release cuts the saved count into other parts, so it starts afresh.");
        }
        all_saved.retain(SavedCount::can_go_on);
        let (shards, saved) = self.work_to_do(all_saved);
        let share_left = match &saved {
            Some(saved) => {
                let parts_left: u64 = shards.iter().map(|&shard| saved.parts_left(shard)).sum();
                parts_left as f64 / saved.parts as f64
            }
            None => shards.len() as f64 / shards[0].of as f64,
        };
        let resources = self.resources(shards[0].of)?;
        let prepared = self.prepare(&problem, resources, driver, |simd, interrupt| {
            Ok(methods::counter(&problem, simd, interrupt)?.map(|counter| {
                let cpu_seconds = share_left * counter.predicted_seconds(MAX_PREDICTION);
                if resources.suffice_for(cpu_seconds) {
                    // Cutting the tree can take seconds too.
                    counter.parts();
                }
                (counter, cpu_seconds)
            }))
        });
        let counter = match prepared? {
            SetUp::Ready(counter) => counter,
            SetUp::Proven(proof) => {
                store.create()?;
                let name = CountName { digest: None, shards: 1 }.stored(&problem);
                let mut saving = Saving::new(&mut store, &problem, name, &[0]);
                saving.add_job(Stops::default(), &self.settings);
                saving.begin_task(
                    &Request::Count { shards: 1 },
                    self.settings.stops,
                    &self.settings,
                    driver.began,
                );
                saving.finish_with(&proof)?;
                return Ok(Counted::new(problem, Ok(proof)));
            }
            SetUp::Stopped(stop) => return Ok(Counted::new(problem, Err(stop))),
        };

        let count = saved.unwrap_or_else(|| SavedCount::new(&problem, &*counter, shards[0].of));
        // If the threads cannot start, nothing has been written yet.
        let pool = Pool::new(resources.threads)?;
        if share_left > 0.0 {
            count.check_parts(&*counter, &store, &problem)?;
        }
        store.create()?;
        let run = ShardRun {
            problem: &problem,
            count: &count,
            counter: &*counter,
            shards: &shards,
            settings: &self.settings,
        };
        let ended = run.add_parts(&mut store, driver, &pool);

        // Other processes may have finished further shards meanwhile.
        let count = match store.stored_run(&problem.key()) {
            Some(run) => count.read_from(run),
            None => count,
        };
        let result = count.proof(&problem)?.ok_or(*ended.as_ref().unwrap_or(&Stop::Failure));
        let wrong = result.as_ref().ok().and_then(|proof| contradiction(&problem, proof));
        let failures = store.faults().chain(ended.err()).chain(wrong.map(Error::failure));
        Ok(Counted {
            progress: Some(count.progress()),
            estimate: result.is_err().then(|| count.estimate(&problem)),
            failures: failures.map(|error| error.worded(self.settings.vocabulary)).collect(),
            ..Counted::new(problem, result)
        })
    }

    pub(super) fn list_all(
        &self,
        driver: &mut Driver<'_>,
        take: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<Counted, Error> {
        let (problem, _) = self.open()?;
        if !self.shards.is_empty() {
            return Err(Error::input("a list cannot be cut into shards: leave the shard out"));
        }
        let resources = self.resources(1)?;
        let prepared = self.prepare(&problem, resources, driver, |simd, interrupt| {
            Ok(Counter::for_listing(&problem, simd, interrupt)?.map(|counter| {
                let cpu_seconds = counter.predicted_seconds(true, MAX_PREDICTION);
                if resources.suffice_for(cpu_seconds) {
                    counter.subtrees();
                }
                (counter, cpu_seconds)
            }))
        });
        let counter = match prepared? {
            SetUp::Ready(counter) => counter,
            SetUp::Proven(proof) => return Ok(Counted::new(problem, Ok(proof))),
            SetUp::Stopped(stop) => return Ok(Counted::new(problem, Err(stop))),
        };
        let mut listed = 0u64;
        let mut broken_off = None;
        let stop = Pool::new(resources.threads)?.for_each(
            0..counter.subtrees(),
            driver.deadline(),
            driver.cancel,
            |interrupt| counter.lister(interrupt),
            |solution: Vec<i64>| {
                listed += 1;
                take(&solution).map_break(|()| broken_off = Some(Stop::Cancelled))
            },
        )?;
        let result = match stop.or(broken_off) {
            Some(stop) => Err(stop),
            None => Ok(Proof::by_search(counter.multiplicity() * listed, &problem)?),
        };
        Ok(Counted::new(problem, result))
    }
}

struct ShardRun<'a> {
    problem: &'a Problem,
    count: &'a SavedCount,
    counter: &'a dyn PartCounter,
    /// In ascending order.
    shards: &'a [Shard],
    settings: &'a Settings,
}

impl ShardRun<'_> {
    /// Adds the parts that the shards lack, and saves them.
    fn add_parts(
        self,
        store: &mut Store,
        driver: &mut Driver<'_>,
        pool: &Pool,
    ) -> Result<Stop, Error> {
        let Self { problem, count, counter, shards, settings } = self;
        stored::warn_of_files(store, &mut driver.observer);
        let ledger = store.ledger(&problem.key());
        let mut streams = Streams::new(shards.iter().map(|&shard| count.stream(shard, ledger)));
        let numbers = streams.seeds();
        let others = count.work_besides(&numbers, ledger);
        let mut saving = Saving::new(store, problem, count.name.clone(), &numbers);
        // Readers of every release take the number of parts from the job.
        saving.add_job(Stops { trials: Some(count.parts), ..Stops::default() }, settings);
        let stops = Stops { trials: Some(count.parts.div_ceil(count.id.shards)), ..settings.stops };
        saving.begin_task(
            &Request::Count { shards: count.id.shards },
            stops,
            settings,
            driver.began,
        );
        saving.store.set_backend(counter.backend());

        let mut estimate =
            |own: &Work| count.estimate_from(&[own, &others].into_iter().sum(), problem);
        let parts = Parts { counter, shards: count.id.shards };
        driver.run(pool, &parts, &mut streams, &mut estimate, Some(saving))
    }
}
