//! What the stock firmware of every board shares.

#![no_std]
