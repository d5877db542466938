//! A step allocates nothing.

#![allow(unsafe_code, reason = "an allocator that counts")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use genboost_boost::engine::{Steps, Trainer};
use genboost_boost::{Method, Optimizer};
use genboost_cpu::CpuEngine;

use crate::common::{Data, Watched, odd};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Counts on the calling thread, which takes steps like any other.
fn many_steps_allocate_no_more_than_none(trainer: &mut dyn Trainer, steps: &Steps) -> Vec<f32> {
    let mut counted = |steps: &Steps| {
        let before = ALLOCATIONS.get();
        let losses = trainer.run(steps).unwrap();
        (ALLOCATIONS.get() - before, losses)
    };
    let mut none = *steps;
    (none.rows, none.rates) = (&[], &[]);
    let (for_none, _) = counted(&none);
    let (for_many, losses) = counted(steps);
    assert!(for_none > 0 && losses.len() > 10);
    // The one more is the list of losses.
    assert!(for_many <= for_none + 1, "{for_many} against {for_none}");
    losses
}

#[test]
fn a_step_allocates_nothing() {
    let data = Data::new(800, 19, 5);
    for (method, threads) in [
        (Method::Hybrid, 1),
        (Method::Dense, 2),
        (Method::DenseSum, 2),
        (Method::DenseConcat, 2),
        (Method::EndToEnd, 2),
    ] {
        let mut settings = odd(method);
        (settings.dropout, settings.input_dropout) = (0.1, 0.1);
        if threads == 1 {
            settings.optimizer = Optimizer::AdamW {
                beta1: 0.9,
                beta2: 0.95,
            };
        }
        let mut engine = Watched::new(CpuEngine::new(threads));
        engine.run = many_steps_allocate_no_more_than_none;
        data.fit(&settings, engine);
    }
}

#[test]
fn nor_does_a_step_in_bf16() {
    let mut settings = odd(Method::Dense);
    (settings.rounds, settings.width) = (3, 512);
    let mut engine = Watched::new(CpuEngine::new(2).with_bf16());
    engine.run = many_steps_allocate_no_more_than_none;
    Data::new(800, 19, 5).fit(&settings, engine);
}
