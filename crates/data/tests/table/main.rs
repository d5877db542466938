//! Tables as users save them, from the file to the encoded rows.
