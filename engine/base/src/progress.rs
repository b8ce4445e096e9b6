//! Long work that advances in slices, so that it can report progress and be cancelled.

use crate::Result;

/// The state of work that advances in slices.
pub enum Progress<T> {
    /// The share done, from 0 to 1.
    Working(f64),
    Done(T),
}

impl<T> Progress<T> {
    pub fn share(&self) -> f64 {
        if let Self::Working(share) = self { *share } else { 1.0 }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Progress<U> {
        match self {
            Self::Working(share) => Progress::Working(share),
            Self::Done(value) => Progress::Done(convert(value)),
        }
    }
}

/// Long work that gives its result in the end, a few milliseconds at each call.
pub type Task<T> = Box<dyn FnMut() -> Result<Progress<T>>>;

/// Polled between steps; `false` ends the slice. The host supplies the clock.
pub type KeepGoing<'a> = &'a mut dyn FnMut() -> bool;

/// Calls `advance` until it is done or the slice ends.
pub fn in_slice<T>(
    keep_going: KeepGoing,
    mut advance: impl FnMut() -> Result<Progress<T>>,
) -> Result<Progress<T>> {
    loop {
        match advance()? {
            Progress::Working(_) if keep_going() => {}
            step => return Ok(step),
        }
    }
}

/// Calls `advance` until it is done.
pub fn complete<T>(mut advance: impl FnMut() -> Result<Progress<T>>) -> Result<T> {
    loop {
        if let Progress::Done(result) = advance()? {
            return Ok(result);
        }
    }
}
