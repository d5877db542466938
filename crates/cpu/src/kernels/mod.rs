//! The arithmetic. Each kernel is written once, on vectors of 16 values, and compiled for every
//! instruction set. All of the crate's `unsafe` is in this module.

/// Runs a block with `$vector` as the vector type of an instruction set, compiled for that set.
///
/// A function that the block calls with vectors must be `#[inline(always)]`, or it is compiled
/// for the baseline instructions and is slow.
macro_rules! vectorised {
    ($set:expr, |$vector:ident| $body:expr) => {
        match $set.kind() {
            #[cfg(target_arch = "x86_64")]
            $crate::kernels::instructions::Kind::Avx512(detected) => {
                type $vector = $crate::kernels::avx512::Avx512;
                detected.enable(
                    #[inline(always)]
                    || $body,
                )
            }
            #[cfg(target_arch = "x86_64")]
            $crate::kernels::instructions::Kind::Avx2(detected) => {
                type $vector = $crate::kernels::avx2::Avx2;
                detected.enable(
                    #[inline(always)]
                    || $body,
                )
            }
            $crate::kernels::instructions::Kind::Portable => {
                type $vector = $crate::kernels::portable::Portable;
                $body
            }
        }
    };
}

/// Like `vectorised!`, with the processor's own instructions for pairs of bf16 if it has them.
macro_rules! with_bf16 {
    ($set:expr, |$vector:ident| $body:expr) => {
        match $set.bf16() {
            #[cfg(target_arch = "x86_64")]
            Some(detected) => {
                type $vector = $crate::kernels::avx512::Avx512<true>;
                detected.enable(
                    #[inline(always)]
                    || $body,
                )
            }
            _ => vectorised!($set, |$vector| $body),
        }
    };
}

mod activation;
mod allocator;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bf16;
mod channels;
mod convolution;
mod denormals;
mod filters;
mod images;
mod instructions;
mod loss;
mod maps;
mod mixture;
mod optimizer;
mod pages;
mod panels;
mod patches;
mod peak;
mod portable;
mod prefetch;
mod product;
mod rows;
mod sparse;
mod tile;
mod vector;
mod widest;
mod winograd;

pub(crate) use activation::Nonlinearity;
pub use allocator::keep_freed_memory;
pub(crate) use bf16::Bf16Products;
pub(crate) use channels::{Affine, ChannelSums};
pub(crate) use convolution::images_at_once;
pub(crate) use denormals::without_denormals;
pub(crate) use filters::{Filters, TAPS, reverse_weights};
pub(crate) use images::Image;
pub use instructions::InstructionSet;
pub(crate) use loss::Criterion;
pub(crate) use maps::Maps;
pub(crate) use mixture::Joined;
pub(crate) use optimizer::{Parameter, Rule, Update};
pub(crate) use pages::prefer_huge_pages;
pub(crate) use panels::Panels;
pub(crate) use patches::Patches;
pub(crate) use prefetch::Lookahead;
pub(crate) use rows::{Combine, Rows};
pub(crate) use vector::LANES;
pub use widest::with_widest_vectors;
