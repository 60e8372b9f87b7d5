//! The random magic squares that one thread draws in a second.
//!
//! `cargo bench --bench sample`

use std::time::Instant;

use magicount::{Class, Error, Problem, Sample};

fn main() -> Result<(), Error> {
    println!("{:>5}{:>12}", "order", "squares/s");
    for (order, count) in [(6, 10_000), (16, 500), (30, 100)] {
        let start = Instant::now();
        Sample::new(Problem::squares(order, Class::Magic)).seed(1).threads(1).count(count).run()?;
        println!("{order:>5}{:>12.3e}", count as f64 / start.elapsed().as_secs_f64());
    }
    Ok(())
}
