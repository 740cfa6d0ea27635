//! The Puce compiler.
