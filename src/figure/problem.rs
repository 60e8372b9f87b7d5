//! What a job counts.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use num_bigint::BigUint;

use super::definition::Name;
use super::{Class, Figure, MAX_CELLS};
use crate::Error;
use crate::text::file;
use crate::text::words::capitalised;

/// What is counted: the squares of one class and order, or the solutions of a figure.
///
/// ```
/// use magicount::{Count, Problem};
///
/// let text = "symmetries = 6\n[[lines]]\nsum = 9\ncells = ['a b c', 'c d e', 'e f a']";
/// let triangles = Count::new(Problem::from_figure(text)?).run()?;
/// assert_eq!(triangles.count(), Some("1"));
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem(pub(crate) ProblemKind);

/// Code that treats problems differently matches on this and on the class, with no wildcard, so
/// that the compiler points it out when a variant is added.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ProblemKind {
    Squares { order: usize, class: Class },
    Figure(Arc<Figure>),
}

/// A square has four rotations, each with a mirror image.
const SQUARE_IMAGES: u64 = 8;

impl Problem {
    /// The problem of Trump's method, and the default one.
    pub(crate) const MAGIC_6: Self = Self::squares(6, Class::Magic);

    /// The squares of this order and class that hold 1 to `order`², up to rotation and reflection.
    pub const fn squares(order: usize, class: Class) -> Self {
        Self(ProblemKind::Squares { order, class })
    }

    /// The figure that the text of a figure file describes. An error gives the line.
    pub fn from_figure(text: &str) -> Result<Self, Error> {
        Figure::parse(text)
            .map(|figure| Self(ProblemKind::Figure(figure.into())))
            .map_err(Error::input)
    }

    /// The figure in a file of up to 1 MiB. If it has no name, it is called after the file.
    pub fn from_figure_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut figure = Figure::parse(&file::read(path, 1)?)
            .map_err(|error| Error::input(format!("{}: {error}", file::name(path))))?;
        if figure.name.get().is_none() && path != "-" {
            figure.name = Name::new(path.file_stem().map(|stem| stem.to_string_lossy()).as_deref());
        }
        Ok(Self(ProblemKind::Figure(figure.into())))
    }

    /// The order, if this is a class of squares.
    pub fn order(&self) -> Option<usize> {
        self.as_squares().map(|(order, _)| order)
    }

    /// The class, if this is a class of squares.
    pub fn class(&self) -> Option<Class> {
        self.as_squares().map(|(_, class)| class)
    }

    pub(crate) fn as_squares(&self) -> Option<(usize, Class)> {
        match self.0 {
            ProblemKind::Squares { order, class } => Some((order, class)),
            ProblemKind::Figure(_) => None,
        }
    }

    pub(crate) fn as_figure(&self) -> Option<&Figure> {
        match &self.0 {
            ProblemKind::Squares { .. } => None,
            ProblemKind::Figure(figure) => Some(figure),
        }
    }

    /// Its cells, values and lines, if it is within the limit on cells.
    pub(crate) fn figure(&self) -> Option<Arc<Figure>> {
        match self.0 {
            ProblemKind::Squares { order, class } => {
                (order <= MAX_CELLS.isqrt()).then(|| Figure::squares(order, class).into())
            }
            ProblemKind::Figure(ref figure) => Some(Arc::clone(figure)),
        }
    }

    /// The names of the cells, in the order in which a solution lists their values. The cells of a
    /// square run along its rows, from `r1c1`.
    pub fn cell_names(&self) -> Vec<String> {
        match self.0 {
            ProblemKind::Squares { order, class } => Figure::squares(order, class).cells,
            ProblemKind::Figure(ref figure) => figure.cells.clone(),
        }
    }

    /// What the number of arrangements is divided by to give the count. Past 2⁶⁴ it is `u64::MAX`.
    pub fn symmetries(&self) -> u64 {
        self.divisor().try_into().unwrap_or(u64::MAX)
    }

    /// The same in decimal digits, however large it is.
    pub fn symmetries_in_digits(&self) -> String {
        self.divisor().to_string()
    }

    pub(crate) fn divisor(&self) -> BigUint {
        match &self.0 {
            ProblemKind::Squares { order: 1, .. } => 1u8.into(),
            ProblemKind::Squares { .. } => SQUARE_IMAGES.into(),
            ProblemKind::Figure(figure) => figure.symmetries.clone(),
        }
    }

    /// The `class` of JSON and CSV.
    pub fn class_name(&self) -> String {
        match self.0 {
            ProblemKind::Squares { class, .. } => class.to_string(),
            ProblemKind::Figure(_) => "figure".into(),
        }
    }

    /// The class, or the figure's name.
    pub fn label(&self) -> String {
        match self.as_figure() {
            Some(figure) => figure.name.get().map_or_else(|| self.key(), String::from),
            None => self.class_name(),
        }
    }

    /// The number of rows, if its cells form a square, as those of a figure may.
    pub fn rows(&self) -> Option<usize> {
        self.order().or_else(|| Some(self.as_figure()?.square?.0))
    }

    /// A heading that says what is counted, and up to what.
    pub(crate) fn title(&self) -> String {
        let up_to = match (&self.0, self.symmetries()) {
            (ProblemKind::Squares { .. }, _) => ", up to rotation and reflection".into(),
            (ProblemKind::Figure(_), 1) => {
                ", with every arrangement counted, up to no symmetry".into()
            }
            (ProblemKind::Figure(figure), _) => format!(", up to {} symmetries", figure.symmetries),
        };
        capitalised(&self.to_string()) + &up_to
    }

    /// Its name within a sampler's name and in a run directory, such as `semi-magic-7`.
    pub(crate) fn key(&self) -> String {
        match &self.0 {
            ProblemKind::Squares { order, class } => format!("{class}-{order}"),
            ProblemKind::Figure(figure) => format!("figure-{}", figure.hash()),
        }
    }

    /// The problem with this key and this text of its figure, unless only a later release knows it.
    pub(crate) fn from_key(key: &str, figure: Option<&str>) -> Option<Self> {
        let (class, order) = key.rsplit_once('-')?;
        let problem = match figure {
            Some(text) => Self::from_figure(text).ok()?,
            None => Self::squares(order.parse().ok()?, Class::from_str(class, false).ok()?),
        };
        (problem.key() == key).then_some(problem)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            ProblemKind::Squares { order, class } => write!(f, "{class} squares of order {order}"),
            ProblemKind::Figure(figure) => match figure.name.get() {
                Some(name) => write!(f, "solutions of “{name}”"),
                None => write!(f, "solutions of figure {}", figure.hash()),
            },
        }
    }
}
