//! The messages that a firmware and the desktop share.

#![no_std]

pub mod job;
pub mod log;
