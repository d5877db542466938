//! Trains on a polars frame, saves the model, and predicts with the saved file.

use genboost::polars::df;
use genboost::{Data, Fit, Model};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Made-up parcels: by air they are late when heavy, and by road when they go far.
    let parcels = 0..600_u32;
    let kilos = Vec::from_iter(parcels.clone().map(|n| n * 7 % 30));
    let miles = Vec::from_iter(parcels.clone().map(|n| n * 37 % 499));
    let by = Vec::from_iter(parcels.map(|n| if n % 7 < 3 { "air" } else { "road" }));
    let late = (0..by.len()).map(|n| {
        if by[n] == "air" {
            kilos[n] > 20
        } else {
            miles[n] > 300
        }
    });
    let late = Vec::from_iter(late);
    let frame = df!("kilos" => kilos, "miles" => miles, "by" => by, "late" => late)?;

    let model = Fit::new(Data::from_frame(&frame)?).target("late").run()?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("parcels.safetensors");
    model.save(&path)?;

    let new = df!("by" => ["air", "road"], "kilos" => [28, 28], "miles" => [40, 40])?;
    let model = Model::load(&path)?;
    println!("{:?}", model.predict(&Data::from_frame(&new)?)?.labels);
    Ok(())
}
