//! Shows whether halving or doubling any setting of the line method would lower an order's cost.
//!
//! `cargo bench --features tuning --bench tune -- ORDER [SECONDS]`

use magicount::{Class, Simd, tuning_neighbours};

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<f64>().ok());
    let (order, seconds) = (numbers.next().unwrap_or(6.0) as usize, numbers.next().unwrap_or(1.0));
    std::panic::set_hook(Box::new(|_| {}));
    for simd in Simd::available().into_iter().take(2) {
        println!(
            "order {order}, {simd}\n{:<26}{:>18}{:>12}{:>8}",
            "", "relative variance", "cost", "ratio"
        );
        let results = tuning_neighbours(order, Class::Magic, simd, seconds);
        for (name, variance, cost) in &results {
            println!("  {name:<24}{variance:>18.4}{cost:>12.2e}{:>8.2}", cost / results[0].2);
        }
    }
}
