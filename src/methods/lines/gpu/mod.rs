//! The line method on a graphics card, through wgpu.
//!
//! To the driver this is one more sampler. Each of a few host threads submits a dispatch and waits
//! for it, so the card has the next ones queued while the host adds up the last.

mod adapter;
mod allocation;
mod card;
mod oracle;
mod program;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::methods::lines::Target;
use crate::methods::lines::plan::LinePlan;
use crate::methods::sampler::rng::block_key;
use crate::methods::sampler::{Sampler, Worker};
use crate::stats::Accumulator;
use crate::text::{Message, Remedy, message};
use crate::{Cancel, Error};
#[cfg(test)]
pub(crate) use card::InjectedFault;
use card::{Card, DispatchBuffers, MAX_DISPATCH_TRIALS};
pub(crate) use oracle::Emulator;

const DISPATCHES_IN_FLIGHT: usize = 4;

/// Dispatches grow or shrink until one comes back within these bounds, its wait in the queue
/// included. That is far inside a desktop's watchdog, and the time that a stop allows.
const ROUND_TRIP: Range<Duration> = Duration::from_millis(40)..Duration::from_millis(120);

/// A stream needs only one key, because the trial's number is ChaCha's nonce.
fn key(sampler: &str, seed: u64) -> [u8; 32] {
    block_key(sampler, seed, 0)
}

pub(crate) struct GpuSampler {
    name: String,
    plan: LinePlan,
    card: Card,
    /// Every trial is keyed by its own number, so this changes no digit.
    block_size: AtomicU64,
}

impl GpuSampler {
    pub fn new(
        name: String,
        target: Target,
        adapter: Option<&str>,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let plan = program::plan(target);
        let card = Card::new(&adapter::choose(adapter)?, &plan, cancel)?;
        Ok(Self { name, plan, card, block_size: AtomicU64::new(4) })
    }

    pub fn is_software(&self) -> bool {
        self.card.is_software
    }

    #[cfg(test)]
    pub fn inject(&self, injected_fault: InjectedFault) {
        if *self.card.injected_fault.get_or_init(|| injected_fault) == InjectedFault::Destroyed {
            self.card.device.destroy();
        }
    }

    /// The first of these trials in which the shader and the oracle differ at any step.
    pub fn first_difference(&self, seed: u64, trials: Range<u64>) -> Result<Option<u64>, Error> {
        let found =
            self.card.buffers().run(key(&self.name, seed), trials.clone(), &Cancel::new())?;
        let mut found = found.chunks_exact(program::steps(&self.plan));
        Ok(trials.into_iter().find(|&trial| {
            let expected = oracle::trial(&self.plan, key(&self.name, seed), trial);
            !found.next().is_some_and(|found| found.starts_with(&expected))
        }))
    }
}

impl Sampler for GpuSampler {
    fn backend(&self) -> String {
        "gpu".into()
    }

    fn block_size(&self) -> u64 {
        self.block_size.load(Ordering::Relaxed)
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(GpuWorker { sampler: self, buffers: self.card.buffers() })
    }

    fn threads(&self, _allowed: usize) -> usize {
        DISPATCHES_IN_FLIGHT
    }

    fn adapter(&self) -> Option<String> {
        Some(self.card.name.clone())
    }

    fn warning(&self, _seconds: Option<f64>) -> Option<Message> {
        self.is_software().then(|| {
            message!(
                self.card.name.as_str(),
                " is a software adapter, far slower than ",
                Remedy::Cpu
            )
        })
    }
}

struct GpuWorker<'a> {
    sampler: &'a GpuSampler,
    buffers: DispatchBuffers<'a>,
}

impl Worker for GpuWorker<'_> {
    fn run(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), Error> {
        let GpuSampler { plan, block_size, .. } = self.sampler;
        let (began, length) = (Instant::now(), trials.end - trials.start);
        let found = self.buffers.run(key(&self.sampler.name, seed), trials, cancel)?;
        let resized = match began.elapsed() {
            time if time < ROUND_TRIP.start => (2 * length).min(MAX_DISPATCH_TRIALS),
            time if time > ROUND_TRIP.end => (length / 2).max(1),
            _ => length,
        };
        // A dispatch of another size says nothing about the current size, and is ignored.
        let _ = block_size.compare_exchange(length, resized, Ordering::Relaxed, Ordering::Relaxed);
        accumulator
            .extend(found.chunks_exact(program::steps(plan)).map(|matches| plan.value(matches)));
        Ok(())
    }
}
