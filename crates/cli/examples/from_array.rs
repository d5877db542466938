//! Trains on an ndarray, then measures and certifies the model on rows that it has not seen.

use genboost::{Data, Fit};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() -> genboost::Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut points = |rows| {
        let x = Array2::from_shape_simple_fn((rows, 2), || rng.gen_range(-1.0_f32..1.0));
        let inside = x.outer_iter().map(|point| point.dot(&point) < 0.6);
        Data::from_labelled_array(x.view(), inside)
    };
    let (train, test) = (points(2000)?, points(1000)?);

    let model = Fit::new(train).target(Data::LABEL).run()?;
    println!("accuracy {:.3}", model.evaluate(&test)?.accuracy);
    println!("{}", model.certify(&test, 0.05)?.certificate);
    Ok(())
}
