//! The attributes that hand a firmware's functions to Puce scripts. Use them through `puce_vm`,
//! where they are documented.

mod block;
mod enumeration;
mod function;
mod words;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes the methods of an `impl` block the functions of a firmware.
#[proc_macro_attribute]
pub fn firmware(options: TokenStream, block: TokenStream) -> TokenStream {
    block::expand(block::Role::Firmware, options.into(), parse_macro_input!(block)).into()
}

/// Makes the methods of an `impl` block a module that firmwares can include.
#[proc_macro_attribute]
pub fn module(options: TokenStream, block: TokenStream) -> TokenStream {
    block::expand(block::Role::Module, options.into(), parse_macro_input!(block)).into()
}

/// Lets an enum without fields pass between a firmware and its scripts.
#[proc_macro_derive(Enum)]
pub fn derive_enum(item: TokenStream) -> TokenStream {
    let expansion = enumeration::expand(&parse_macro_input!(item));
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
