//! The library's messages name its own items as remedies. Here they become flags and commands.

/// Each item that a message of the library may name, with what stands for it on the command line.
const TRANSLATIONS: &[(&str, &str)] = &[
    ("`Count::resume`", "`magicount resume`"),
    ("`Count::time`", "--time"),
    ("`Device::Cpu`", "--device cpu"),
    ("`Job::adapter`", "--adapter"),
    ("`Job::directory`", "--run DIR"),
    ("`Job::method`", "`magicount estimate --method`"),
    ("`Job::new`", "`magicount estimate --order N --class C`"),
    ("`Job::precision`", "--precision"),
    ("`Job::resume`", "`magicount resume`"),
    ("`Job::sampler_version`", "--sampler-version"),
    ("`Job::threads`", "--threads"),
    ("`Job::time`", "--time"),
    ("`Job::trials`", "--trials"),
    ("`Job`", "`magicount estimate`"),
    ("`Layout::labels`", "--labels"),
    ("`Layout::order`", "--order"),
    ("`Layout::side_by_side`", "--side-by-side"),
    ("`Method::Lines`", "--method lines"),
    ("`Method::Search`", "--method search"),
    ("`Method::Series`", "--method series"),
    ("`Replay`", "`magicount replay`"),
    ("`Report`", "`magicount report`"),
    ("`SamplerFindings::seeds`", "`magicount report --csv`"),
    ("`Simd::Auto`", "--simd auto"),
    ("the self-test", "`magicount selftest`"),
];

pub(super) fn with_flags(message: impl ToString) -> String {
    TRANSLATIONS.iter().fold(message.to_string(), |text, (item, flag)| text.replace(item, flag))
}
