//! Optimiser steps, with the backward pass written by hand. Dense and convolutional stages have a
//! trainer each, and share the head.

mod batch;
mod conv;
mod dense;
mod head;
mod loss;
mod mailbox;
mod setup;

pub(crate) use self::conv::ConvTrainer;
pub(crate) use self::dense::{DenseTrainer, WIDE};
