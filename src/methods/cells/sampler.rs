//! Trump's method as a sampler.

use super::predict::Times;
use super::worker::CellWorker;
use super::{CellSchedule, Filler};
use crate::methods::sampler::{Sampler, Simd, Worker};
use crate::text::Message;
use crate::text::words::rough_duration;

pub(super) struct CellSampler {
    pub name: String,
    pub schedule: CellSchedule,
    pub filler: Filler,
    pub simd: Simd,
}

impl Sampler for CellSampler {
    fn backend(&self) -> String {
        if self.filler == Filler::Fast { self.simd } else { Simd::Scalar }.to_string()
    }

    fn block_size(&self) -> u64 {
        self.schedule.block_size()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(CellWorker::new(&self.name, self.schedule, self.filler, self.simd))
    }

    fn is_slow(&self) -> bool {
        self.block_size() == 1 && Times::of(self.filler).seconds_per_trial(self.schedule) > 60.0
    }

    fn warning(&self, seconds: Option<f64>) -> Option<Message> {
        const DAY: f64 = 86_400.0;
        if self.block_size() > 1 {
            return None;
        }
        let needed = Times::of(self.filler).seconds_per_trial(self.schedule);
        (needed > seconds.unwrap_or(DAY)).then(|| {
            format!(
                "one trial of {} is predicted to take {}, so no trial will finish {}: a schedule \
                 such as {} would",
                self.schedule,
                rough_duration(needed),
                if seconds.is_some() { "in the time allowed" } else { "soon" },
                CellSchedule::default()
            )
            .into()
        })
    }
}
