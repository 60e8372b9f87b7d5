//! The CPU time of the exact count by partitions, at each SIMD level.
//!
//! Order 5 is counted whole. For order 6 it is the same shard of 582 parts at every level, so the
//! ratios are exact and the prediction is rough.

use magicount::{Class, Count, Error, Problem, Shard, Simd};

fn main() -> Result<(), Error> {
    println!("{:<22}{:>12}{:>14}{:>22}", "case", "parts", "CPU seconds", "core hours for all");
    for (order, shards) in [(5, 1), (6, 1_000_000_000)] {
        for simd in Simd::available() {
            let count = Count::new(Problem::squares(order, Class::Magic)).simd(simd).threads(1);
            let result = serde_json::json!(count.shard(Shard::new(0, shards)?).run()?);
            let figure = |key: &str| result[key].as_f64().unwrap_or(f64::NAN);
            println!(
                "{:<22}{:>12}{:>14.2}{:>22.2e}",
                format!("order {order} {simd}"),
                figure("parts_done"),
                figure("cpu_seconds"),
                figure("predicted_cpu_seconds") / 3600.0
            );
        }
    }
    Ok(())
}
