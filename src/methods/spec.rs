//! A sampler's identity, and its translation to and from the stored name.

use super::Method;
use crate::engine::WorkloadName;
use crate::figure::Problem;
use crate::methods::sampler::Device;

/// The settings that decide the digits. Threads and SIMD level do not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub problem: Problem,
    pub method: Method,
    pub device: Device,
    pub version: u32,
}

impl Spec {
    /// The latest version of a sampler.
    pub fn new(problem: Problem, method: Method, device: Device) -> Self {
        Self { version: (method.entry().version)(&problem, device), problem, method, device }
    }

    /// This sampler in the latest version.
    pub fn latest(&self) -> Self {
        Self::new(self.problem.clone(), self.method, self.device)
    }

    /// Whether its trials still count, but it cannot be run.
    pub fn is_retired(&self) -> bool {
        self.version < self.latest().version
    }

    /// `METHOD[-gpu]-vVERSION`.
    pub fn family(&self) -> String {
        let device = match self.device {
            Device::Cpu => "",
            Device::Gpu => "-gpu",
        };
        format!("{}{device}-v{}", self.method.name(), self.version)
    }

    /// `FAMILY-PROBLEM[-SCHEDULE]`, with underscores for the commas of a schedule.
    pub fn name(&self) -> WorkloadName {
        let schedule = self
            .method
            .schedule()
            .map(|schedule| format!("-{schedule}").replace(',', "_"))
            .unwrap_or_default();
        format!("{}-{}{schedule}", self.family(), self.problem.key())
            .try_into()
            .expect("a plain name")
    }

    /// Such as `lines` or `cells, tuned`. A retired sampler gives its version too.
    pub fn in_words(&self) -> String {
        let parts = [
            Some(self.method.name().into()),
            self.method.schedule().map(|_| self.method.short_name()),
            (self.device == Device::Gpu).then(|| "on a GPU".into()),
            self.is_retired().then(|| format!("version {}", self.version)),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }

    /// Whether a user's text means this sampler: its name, its family, its method or its schedule.
    pub fn is_called(&self, text: &str) -> bool {
        let names = [self.name().to_string(), self.family(), self.method.name().into()];
        names.iter().any(|name| name.eq_ignore_ascii_case(text.trim()))
            || text.parse().is_ok_and(|schedule| self.method == Method::Cells(schedule))
    }

    /// The inverse of [`Self::name`], for a sampler of this problem that this release knows.
    pub fn parse(name: &str, problem: &Problem) -> Option<Self> {
        let (method, rest) = name.split_once('-')?;
        let (device, rest) =
            rest.strip_prefix("gpu-").map_or((Device::Cpu, rest), |rest| (Device::Gpu, rest));
        let (version, rest) = rest.strip_prefix('v')?.split_once('-')?;
        let schedule = match rest.strip_prefix(&problem.key())? {
            "" => None,
            schedule => Some(schedule.strip_prefix('-')?.parse().ok()?),
        };
        let (method, version) = (Method::from_name(method, schedule)?, version.parse().ok()?);
        Some(Self { problem: problem.clone(), method, device, version })
            .filter(|spec| spec.name().as_str() == name && version <= spec.latest().version)
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;
    use crate::figure::Class;
    use crate::methods::CellSchedule;

    #[test]
    fn every_sampler_reads_back_from_its_name() {
        let schedules = CellSchedule::ranges().chain([CellSchedule::TUNED]);
        let methods = schedules.map(Method::Cells).chain(Method::all());
        for (method, &class) in
            methods.flat_map(|m| Class::value_variants().iter().map(move |class| (m, class)))
        {
            for &device in Device::value_variants() {
                let spec = Spec::new(Problem::squares(6, class), method, device);
                assert_eq!(Spec::parse(spec.name().as_str(), &spec.problem), Some(spec));
            }
        }
    }

    #[test]
    fn released_names_stay() {
        let (semi, cells) = (Problem::squares(30, Class::SemiMagic), Method::Cells(<_>::default()));
        for (name, problem, method, device) in [
            ("lines-v1-semi-magic-30", semi, Method::Lines, Device::Cpu),
            ("lines-gpu-v1-magic-6", Problem::MAGIC_6, Method::Lines, Device::Gpu),
            ("cells-v1-magic-6-2..15", Problem::MAGIC_6, cells, Device::Cpu),
        ] {
            let spec = Spec { problem, method, device, version: 1 };
            assert_eq!(Spec::parse(name, &spec.problem), Some(spec));
        }
    }

    #[test]
    #[should_panic = "another version"]
    fn a_retired_sampler_cannot_be_made() {
        let retired = Spec::parse("cells-v1-magic-6-2..15", &Problem::MAGIC_6);
        let _ = retired.unwrap().sampler(&<_>::default(), &<_>::default());
    }

    #[test]
    fn what_is_not_known_is_newer_and_never_taken_for_a_known_sampler() {
        assert!(Spec::parse("lines-v0-magic-6", &Problem::MAGIC_6).unwrap().is_retired());
        for name in
            ["lines-v99-magic-6", "rings-v1-magic-6", "lines-v1-magic-6-wide", "lines-v1-magic-60"]
        {
            assert_eq!(Spec::parse(name, &Problem::MAGIC_6), None, "{name}");
        }
    }
}
