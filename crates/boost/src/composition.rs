//! Methods as data: each gives every round its [`Wiring`].

use std::fmt::Debug;

use crate::method::Method;
use crate::settings::{BlockKind, Settings, by_round};
use crate::wiring::{Reads, Wiring};

/// A way of building each round's class from the earlier rounds: line 4 of Algorithm 1.
pub trait Composition: Debug + Send + Sync {
    /// The wiring of `round`, counted from 1.
    fn wiring(&self, round: usize, settings: &Settings) -> Wiring;
}

/// [`Method::Custom`] has no blocks of its own.
impl Composition for Method {
    fn wiring(&self, round: usize, settings: &Settings) -> Wiring {
        let earlier = round.saturating_sub(1);
        let reads = match self {
            Self::Custom => vec![],
            _ if earlier == 0 => vec![Reads::Input],
            Self::Additive | Self::Reweighted => vec![Reads::Input],
            Self::Std | Self::Cmplx | Self::EndToEnd => vec![Reads::Round(earlier)],
            Self::Dense | Self::Hybrid => vec![Reads::Input, Reads::Mixture],
            Self::DenseSum => vec![Reads::InputAndMixture],
            Self::DenseConcat => vec![Reads::Concatenation],
        };
        let width = width_after(*self, earlier, settings);
        let mut wiring = Wiring::new(width, reads);
        wiring.pool =
            settings.pool && width > width_after(*self, earlier.saturating_sub(1), settings);
        wiring.layers = by_round(&settings.layers, earlier + 1).unwrap_or(1);
        wiring.whitened = settings.whiten;
        wiring.reweighted = *self == Self::Reweighted && earlier > 0;
        wiring
    }
}

/// The width of the round that follows `earlier` others.
fn width_after(method: Method, earlier: usize, settings: &Settings) -> usize {
    if let Some(width) = by_round(&settings.widths, earlier + 1) {
        return width;
    }
    let parts = match settings.block {
        BlockKind::Dense => 5,
        BlockKind::Conv => 8,
    };
    let growth = match method {
        Method::Cmplx | Method::Hybrid => {
            (settings.growth).unwrap_or(settings.width as isize / parts)
        }
        _ => 0,
    };
    let grown = growth.saturating_mul(earlier as isize);
    settings.width.saturating_add_signed(grown)
}
