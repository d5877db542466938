//! A model as an ONNX graph that reads cells as its schema does.

use genboost_learn::OnnxCells;

use crate::error::Result;
use crate::model::Model;

impl Model {
    /// The bytes of an [ONNX file](genboost_learn::Model::to_onnx) that predicts as the model does.
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        let mut cells = OnnxCells::default();
        if let Some(schema) = self.schema() {
            cells.missing = schema.missing_values()?;
            for (column, levels) in self.fitted.encoder().levels() {
                let spellings = schema.spellings(column, &levels)?;
                cells.spellings.insert(column.to_owned(), spellings);
            }
        }
        Ok(self.fitted.to_onnx(&cells)?)
    }
}
