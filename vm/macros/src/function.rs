//! One method, as a function for scripts.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, GenericParam, Ident, ImplItemFn, Pat, PatType, ReceiverKind, Result, ReturnType,
    Safety, Signature, Type,
};

use crate::words;

/// How an argument reaches the method.
enum Passing {
    Value(Type),
    /// `&mut T`: a value whose changes are kept while the call waits.
    Kept(Type),
    Text,
    Bytes,
    Buffer,
    /// `&mut Wait`, which scripts do not see.
    Wait,
}

struct Parameter {
    name: String,
    passing: Passing,
}

pub struct Function {
    method: Ident,
    /// With its module's name.
    name: String,
    docs: String,
    takes_self: bool,
    parameters: Vec<Parameter>,
    result: TokenStream,
}

impl Function {
    pub fn parse(prefix: &str, method: &ImplItemFn) -> Result<Self> {
        let signature = &method.sig;
        check(signature)?;
        if let Some(condition) = method.attrs.iter().find(|mark| mark.path().is_ident("cfg")) {
            let message = "put `#[cfg]` on a whole block, or inside the function";
            return Err(Error::new_spanned(condition, message));
        }
        let parameters = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Receiver(_) => None,
            FnArg::Typed(parameter) => Some(Parameter::parse(parameter)),
        });
        let result = match &signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, result) if matches!(**result, Type::Reference(_)) => {
                let message = "a script cannot keep a reference; \
                    fill a `&mut [u8]` parameter, and return how much of it";
                return Err(Error::new_spanned(result, message));
            }
            ReturnType::Type(_, result) => quote!(#result),
        };
        let parameters: Vec<_> = parameters.collect::<Result<_>>()?;
        let has = |test: fn(&Passing) -> bool| parameters.iter().any(|one| test(&one.passing));
        if has(|one| matches!(one, Passing::Kept(_))) && !has(|one| matches!(one, Passing::Wait)) {
            let message =
                "a script never sees a change to a `&mut` number; return the value instead";
            return Err(Error::new_spanned(&signature.inputs, message));
        }
        Ok(Self {
            method: signature.ident.clone(),
            name: format!("{prefix}{}", words::name(&signature.ident)?),
            docs: words::docs(&method.attrs, ""),
            takes_self: signature.receiver().is_some(),
            parameters,
            result,
        })
    }

    /// A constant of type `embed::Declaration`.
    pub fn declaration(&self) -> TokenStream {
        let Self { name, docs, result, .. } = self;
        let parameters = self.parameters.iter().filter_map(|parameter| {
            let (name, kind) = (&parameter.name, parameter.passing.script_type()?);
            Some(quote!((#name, #kind)))
        });
        let answer = quote_spanned!(result.span()=> <#result as ::puce_vm::embed::Answer>::SHAPE);
        quote! {
            ::puce_vm::embed::Declaration::new(#docs, #name, &[#(#parameters),*], #answer)
        }
    }

    /// The row of the function table, for the method whose declaration is at `index`.
    pub fn row(&self, index: usize) -> TokenStream {
        let mut cells = quote!(0);
        let (mut decode, mut keep, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for (position, Parameter { passing, .. }) in self.parameters.iter().enumerate() {
            let name = format_ident!("argument{position}", span = Span::mixed_site());
            let slice = quote!(embed::slice(&cells, const { #cells }));
            if let Passing::Value(kind) | Passing::Kept(kind) = passing {
                decode.push(
                    quote!(let mut #name: #kind = embed::argument(&cells, const { #cells })?;),
                );
            }
            arguments.push(match passing {
                Passing::Value(_) => quote!(#name),
                Passing::Kept(_) => {
                    keep.push(quote!(embed::keep(call.args_mut(), const { #cells }, #name);));
                    quote!(&mut #name)
                }
                Passing::Text | Passing::Bytes => {
                    reads.push((name.clone(), slice));
                    if let Passing::Text = passing {
                        quote!(embed::text(#name)?)
                    } else {
                        quote!(#name)
                    }
                }
                Passing::Buffer => {
                    writes.push((name.clone(), slice));
                    quote!(#name)
                }
                Passing::Wait => {
                    decode.push(quote! {
                        wait = embed::Wait::new(host.now(), call.deadline()).by_task(call.task());
                    });
                    quote!(&mut wait)
                }
            });
            if let Some(kind) = passing.script_type() {
                cells = quote!(#cells + #kind.cells);
            }
        }
        if !reads.is_empty() || !writes.is_empty() {
            let (read_names, reads): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
            let (write_names, writes): (Vec<_>, Vec<_>) = writes.into_iter().unzip();
            decode.push(quote! {
                let ([#(#read_names),*], [#(#write_names),*]) =
                    call.slices([#(#reads),*], [#(#writes),*])?;
            });
        }
        let method = &self.method;
        let this = self.takes_self.then(|| quote!(embed::Holds::<Self>::module(host),));
        quote! {{
            use ::puce_vm::embed;
            let declaration = &<Self as embed::Module>::DECLARATIONS[#index];
            ::puce_vm::Function::new::<{ #cells }>(
                declaration.hash(),
                declaration.result_cells(),
                |host: &mut PuceHost, mut call| {
                    let cells = call.args();
                    let mut wait = embed::Wait::new(0, None);
                    #(#decode)*
                    let answer = Self::#method(#this #(#arguments),*);
                    #(#keep)*
                    embed::reply(host, call, &wait, answer)
                },
            )
        }}
    }
}

fn check(signature: &Signature) -> Result<()> {
    let refuse = |span: Span, message: &str| Err(Error::new(span, message));
    if let Some(word) = signature.asyncness {
        let message = "a firmware function cannot be `async`; \
            to let other tasks run, take a `&mut Wait` and return a `Poll`";
        return refuse(word.span, message);
    }
    if let Safety::Unsafe(word) = signature.safety {
        return refuse(
            word.span,
            "scripts may pass any values, so this function cannot be `unsafe`",
        );
    }
    let is_generic = |parameter: &&GenericParam| !matches!(parameter, GenericParam::Lifetime(_));
    if let Some(parameter) = signature.generics.params.iter().find(is_generic) {
        return refuse(parameter.span(), "a function for scripts cannot be generic");
    }
    match signature.receiver() {
        Some(receiver) if !matches!(receiver.kind, ReceiverKind::Reference(..)) => {
            refuse(receiver.span(), "scripts only borrow the firmware: take `&self` or `&mut self`")
        }
        _ => Ok(()),
    }
}

impl Parameter {
    fn parse(parameter: &PatType) -> Result<Self> {
        let passing = Passing::of(&parameter.ty)?;
        let Pat::Ident(pattern) = &*parameter.pat else {
            let message = "scripts show this parameter by its name, so it needs one";
            return Err(Error::new_spanned(&parameter.pat, message));
        };
        let name = words::name(&pattern.ident)?;
        let name = if let Passing::Buffer = passing { format!("mut {name}") } else { name };
        Ok(Self { name, passing })
    }
}

impl Passing {
    fn of(kind: &Type) -> Result<Self> {
        let reference = match kind {
            Type::Group(group) => return Self::of(&group.elem),
            Type::Reference(reference) => reference,
            Type::ImplTrait(_) => {
                return Err(Error::new_spanned(kind, "a function for scripts cannot be generic"));
            }
            _ => return Ok(Self::Value(kind.clone())),
        };
        if reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static") {
            return Err(Error::new_spanned(kind, "a script lends its memory only for the call"));
        }
        match (&*reference.elem, reference.mutability.is_some()) {
            (Type::Slice(slice), false) if is_named(&slice.elem, "u8") => Ok(Self::Bytes),
            (Type::Slice(slice), true) if is_named(&slice.elem, "u8") => Ok(Self::Buffer),
            (target, false) if is_named(target, "str") => Ok(Self::Text),
            (target, true) if is_named(target, "Wait") => Ok(Self::Wait),
            (target @ Type::Path(_), true) if !is_named(target, "str") => {
                Ok(Self::Kept(target.clone()))
            }
            _ => Err(Error::new_spanned(
                kind,
                "a script lends only `&str`, `&[u8]` and `&mut [u8]`; other types pass by value",
            )),
        }
    }

    /// A constant of type `embed::Type`, unless scripts do not see the parameter.
    fn script_type(&self) -> Option<TokenStream> {
        Some(match self {
            Self::Value(kind) | Self::Kept(kind) => {
                quote_spanned!(kind.span()=> <#kind as ::puce_vm::embed::Value>::TYPE)
            }
            Self::Text => quote!(::puce_vm::embed::Type::TEXT),
            Self::Bytes => quote!(::puce_vm::embed::Type::BYTES),
            Self::Buffer => quote!(::puce_vm::embed::Type::BUFFER),
            Self::Wait => return None,
        })
    }
}

fn is_named(kind: &Type, name: &str) -> bool {
    let Type::Path(path) = kind else { return false };
    path.path.segments.last().is_some_and(|segment| segment.ident == name)
}
