//! `#[derive(Enum)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Expr, ExprLit, ExprUnary, Fields, Lit, Result, UnOp};

use crate::words;

pub fn expand(item: &DeriveInput) -> Result<TokenStream> {
    let ident = &item.ident;
    let variants = match &item.data {
        Data::Enum(data) if !data.variants.is_empty() => &data.variants,
        _ => return Err(Error::new(ident.span(), "only an enum with variants can derive `Enum`")),
    };
    let name = words::name(ident)?;
    let mut declaration = format!("{}enum {name} {{\n", words::docs(&item.attrs, ""));
    let mut pairs = Vec::new();
    let mut cells = Vec::new();
    let mut next = Some(0);
    for variant in variants {
        if !matches!(variant.fields, Fields::Unit) {
            let message = "a script's enums have no fields; pass this data as arguments";
            return Err(Error::new_spanned(&variant.fields, message));
        }
        let number = variant.discriminant.as_ref().map_or(next, |(_, value)| literal(value));
        let number = number.ok_or_else(|| {
            Error::new_spanned(variant, "a variant's number must be a literal that fits an `i32`")
        })?;
        next = number.checked_add(1);
        let name = words::name(&variant.ident)?;
        declaration += &format!("{}    {name} = {number},\n", words::docs(&variant.attrs, "    "));
        pairs.push(format!("{name}={number}"));
        cells.push(number.cast_unsigned());
    }
    declaration += "}\n";
    let canonical = format!("{name}{{{}}}", pairs.join(","));
    let variants: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    Ok(quote! {
        impl ::puce_vm::embed::Value for #ident {
            const TYPE: ::puce_vm::embed::Type = ::puce_vm::embed::Type {
                name: #name,
                canonical: #canonical,
                declaration: #declaration,
                cells: 1,
            };

            #[inline]
            fn from_cells([cell, _]: [u32; 2]) -> ::core::option::Option<Self> {
                match cell {
                    #(#cells => ::core::option::Option::Some(Self::#variants),)*
                    _ => ::core::option::Option::None,
                }
            }

            #[inline]
            fn into_cells(self) -> [u32; 2] {
                [match self { #(Self::#variants => #cells,)* }, 0]
            }
        }
    })
}

fn literal(value: &Expr) -> Option<i32> {
    let magnitude = |value: &Expr| match value {
        Expr::Lit(ExprLit { lit: Lit::Int(digits), .. }) => digits.base10_parse::<i64>().ok(),
        _ => None,
    };
    let number = match value {
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => -magnitude(expr)?,
        _ => magnitude(value)?,
    };
    number.try_into().ok()
}
