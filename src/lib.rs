//! The desktop side of Puce.
