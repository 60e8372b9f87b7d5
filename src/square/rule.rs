//! The eight rules of the Siamese method.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::text::words::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

use Direction::{Down, Left, Right, Up};

impl Direction {
    /// As a change of row and of column.
    pub fn step(self) -> [isize; 2] {
        match self {
            Up => [-1, 0],
            Down => [1, 0],
            Left => [0, -1],
            Right => [0, 1],
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Up => Down,
            Down => Up,
            Left => Right,
            Right => Left,
        }
    }

    fn across(self) -> [Self; 2] {
        if matches!(self, Up | Down) { [Left, Right] } else { [Up, Down] }
    }

    fn name(self) -> &'static str {
        ["up", "down", "left", "right"][self as usize]
    }

    fn side(self) -> &'static str {
        ["top", "bottom", "left", "right"][self as usize]
    }
}

/// A rule of the Siamese method: the side to start on, the two directions of the diagonal step,
/// and the direction to take when that cell is full. The default is `top up right down`.
///
/// ```
/// use magicount::Rule;
///
/// let rule: Rule = "Start top, move up and left, else down".parse()?;
/// assert_eq!(rule, "tuld".parse()?);
/// assert_eq!(rule.to_string(), "top up left down");
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The direction that leaves the square at the starting side.
    pub(super) outward: Direction,
    pub(super) across: Direction,
}

impl Default for Rule {
    fn default() -> Self {
        Self { outward: Up, across: Right }
    }
}

impl Rule {
    /// The eight rules that work.
    pub fn all() -> impl Iterator<Item = Self> {
        let sides = [Up, Down, Left, Right].into_iter();
        sides.flat_map(|outward| outward.across().map(|across| Self { outward, across }))
    }

    fn from_words(words: &[String]) -> Result<Self, String> {
        let direction = |word: &String| match word.as_str() {
            "top" | "t" | "up" | "u" => Ok(Up),
            "bottom" | "b" | "down" | "d" => Ok(Down),
            "left" | "l" => Ok(Left),
            "right" | "r" => Ok(Right),
            _ => Err(format!("{} is neither a side nor a direction", quoted(word))),
        };
        let directions = words.iter().map(direction).collect::<Result<Vec<_>, _>>()?;
        let [outward, first, second, fallback] = directions[..] else {
            return Err(format!(
                "a rule has a side and three directions, and this has {} words",
                words.len()
            ));
        };
        let [a, b] = outward.across();
        let (side, out, back) = (outward.side(), outward.name(), outward.opposite().name());
        // "Up and left" is the same step as "left and up".
        let across = if second == outward { first } else { second };
        let (fault, need) =
            if first != outward && (second != outward || first == outward.opposite()) {
                (1, format!("from the {side} the step must go {out}"))
            } else if across != a && across != b {
                (2, format!("beside {out} the step must go {} or {}", a.name(), b.name()))
            } else if fallback != outward.opposite() {
                (3, format!("from the {side} the fallback must go {back}"))
            } else {
                return Ok(Self { outward, across });
            };
        Err(format!("word {}, {}, is at fault: {need}", fault + 1, quoted(&words[fault])))
    }
}

/// Words that only make a rule read as a sentence.
const FILLERS: &str = "a an and at begin blocked cell else fallback from full go if in is it middle \
    move of on one or otherwise side start starting step taken that the then to when with";

impl FromStr for Rule {
    type Err = Error;

    /// Reads a sentence, four words or four initials, in any letter case.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words = words.filter(|&word| !FILLERS.split(' ').any(|filler| filler == word));
        let mut words: Vec<String> = words.map(String::from).collect();
        if matches!(&words[..], [word] if word.len() == 4 && word != "left" && word != "down") {
            words = words[0].chars().map(String::from).collect();
        }
        Self::from_words(&words).map_err(|problem| {
            let rules: String = Self::all().map(|rule| format!("\n  {rule}")).collect();
            Error::input(format!("{problem}. These eight rules work:{rules}"))
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { outward, across } = self;
        write!(
            f,
            "{} {} {} {}",
            outward.side(),
            outward.name(),
            across.name(),
            outward.opposite().name()
        )
    }
}
