//! The parts of ONNX's messages that are written, under the field numbers of `onnx.proto`.

use prost::Message;

#[derive(Message)]
pub(super) struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(string, tag = "3")]
    pub producer_version: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub operator_sets: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub metadata: Vec<Entry>,
}

#[derive(Message)]
pub(super) struct OperatorSet {
    #[prost(string, required, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub(super) struct Entry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub constants: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub outputs: Vec<ValueInfo>,
}

#[derive(Message)]
pub(super) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    #[prost(string, tag = "4")]
    pub operator: String,
    #[prost(message, repeated, tag = "5")]
    pub attributes: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

/// One of its values is set, and `kind` tells which.
#[derive(Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(float, optional, tag = "2")]
    pub float: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    pub int: Option<i64>,
    #[prost(string, optional, tag = "4")]
    pub string: Option<String>,
    #[prost(float, repeated, tag = "7")]
    pub floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    pub strings: Vec<String>,
    #[prost(int32, tag = "20")]
    pub kind: i32,
}

#[derive(Message)]
pub(super) struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub element: i32,
    #[prost(string, repeated, tag = "6")]
    pub strings: Vec<String>,
    #[prost(string, tag = "8")]
    pub name: String,
    /// Any other values, little-endian.
    #[prost(bytes, tag = "9")]
    pub bytes: Vec<u8>,
}

#[derive(Message)]
pub(super) struct ValueInfo {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub kind: Type,
    #[prost(string, tag = "3")]
    pub description: String,
}

#[derive(Message)]
pub(super) struct Type {
    #[prost(message, required, tag = "1")]
    pub tensor: TensorType,
}

#[derive(Message)]
pub(super) struct TensorType {
    #[prost(int32, tag = "1")]
    pub element: i32,
    #[prost(message, required, tag = "2")]
    pub shape: Shape,
}

#[derive(Message)]
pub(super) struct Shape {
    #[prost(message, repeated, tag = "1")]
    pub axes: Vec<Axis>,
}

/// It has a length or a name.
#[derive(Message)]
pub(super) struct Axis {
    #[prost(int64, optional, tag = "1")]
    pub length: Option<i64>,
    #[prost(string, optional, tag = "2")]
    pub name: Option<String>,
}

/// A type of a tensor's values.
pub(super) trait Element {
    /// Its number in `TensorProto.DataType`.
    const CODE: i32;

    fn push_to(self, tensor: &mut Tensor);
}

macro_rules! numeric_elements {
    ($($number:ty = $code:literal),*) => {$(
        impl Element for $number {
            const CODE: i32 = $code;

            fn push_to(self, tensor: &mut Tensor) {
                tensor.bytes.extend(self.to_le_bytes());
            }
        }
    )*};
}

numeric_elements!(f32 = 1, i16 = 5, i64 = 7, f64 = 11);

impl Element for &str {
    const CODE: i32 = 8;

    fn push_to(self, tensor: &mut Tensor) {
        tensor.strings.push(self.to_owned());
    }
}

impl Element for bool {
    const CODE: i32 = 9;

    fn push_to(self, tensor: &mut Tensor) {
        tensor.bytes.push(self.into());
    }
}

/// An attribute's value. The numbers are those of `AttributeProto.AttributeType`.
pub(super) trait Setting {
    fn named(self, name: &str) -> Attribute;
}

macro_rules! settings {
    ($($value:ty = $kind:literal in $field:ident),*) => {$(
        impl Setting for $value {
            fn named(self, name: &str) -> Attribute {
                Attribute { name: name.to_owned(), kind: $kind, $field: self.into(), ..Attribute::default() }
            }
        }
    )*};
}

settings!(f32 = 1 in float, i64 = 2 in int, String = 3 in string, Vec<f32> = 6 in floats, Vec<i64> = 7 in ints, Vec<String> = 8 in strings);
