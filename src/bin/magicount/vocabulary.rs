//! The command line's words for the remedies in the library's messages.

use magicount::{Remedy, Vocabulary};

pub(super) const FLAGS: Vocabulary = Vocabulary::new(flag_or_command);

fn flag_or_command(remedy: Remedy) -> String {
    let words = match remedy {
        Remedy::Method(name) => return format!("--method {name}"),
        Remedy::Estimate => "`magicount estimate`",
        Remedy::EstimateProblem => "`magicount estimate --order N --class C`",
        Remedy::EstimateWithMethod => "`magicount estimate --method`",
        Remedy::ResumeEstimate | Remedy::ResumeCount => "`magicount resume`",
        Remedy::ResumeIn | Remedy::TaskIn => "magicount resume",
        Remedy::Sampler => "--order, --class, --method or --mc-cells",
        Remedy::Figure => "--figure",
        Remedy::Schedule => "--mc-cells",
        Remedy::Report => "`magicount report`",
        Remedy::ListSeeds => "`magicount report --csv`",
        Remedy::Replay => "`magicount replay`",
        Remedy::SelfTest => "`magicount selftest`",
        Remedy::Directory => "--run DIR",
        Remedy::EstimateTime | Remedy::CountTime => "--time",
        Remedy::Shard => "--shard",
        Remedy::Trials => "--trials",
        Remedy::Precision => "--precision",
        Remedy::Threads => "--threads",
        Remedy::AutoSimd => "--simd auto",
        Remedy::Cpu => "--device cpu",
        Remedy::SeedColumn => "--seed-column",
        Remedy::Status => "`magicount status`",
        Remedy::Task => "--task",
        Remedy::TrialsOut => "--trials-out",
        Remedy::Shares => "`magicount shares --run DIR`",
        Remedy::Mean => "the call that began it, `magicount.mean(function, run=DIR)` in Python",
        Remedy::Histogram => {
            "the call that began it, `magicount.histogram(function, bins=…, run=DIR)` in Python"
        }
        Remedy::Name => "--run DIR",
        Remedy::Adapter => "--adapter",
        Remedy::LayoutOrder => "--order",
        Remedy::LayoutLabels => "--labels",
        Remedy::LayoutSideBySide => "--side-by-side",
        other => return other.to_string(),
    };
    words.into()
}
