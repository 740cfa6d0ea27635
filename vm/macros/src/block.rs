//! `#[firmware]` and `#[module]`: from an `impl` block to a function table and an interface.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, ImplItem, ItemImpl, LitStr, Result, Token, Type};

use crate::function::Function;
use crate::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Firmware,
    Module,
}

#[derive(Default)]
struct Options {
    /// What scripts write before a function's name: `gpio.`, or nothing.
    prefix: String,
    ram: Option<Expr>,
    modules: Vec<(Ident, Type)>,
}

impl Options {
    fn parse(role: Role, tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|option| {
            let is = |name| option.path.is_ident(name);
            if is("name") {
                options.prefix = words::name(&option.value()?.parse::<LitStr>()?.parse()?)? + ".";
            } else if role == Role::Module {
                return Err(option.error("expected `name = \"…\"`"));
            } else if is("ram") {
                options.ram = Some(option.value()?.parse()?);
            } else if is("modules") {
                option.parse_nested_meta(|module| {
                    module.input.parse::<Token![:]>()?;
                    options
                        .modules
                        .push((module.path.require_ident()?.clone(), module.input.parse()?));
                    Ok(())
                })?;
            } else {
                let expected =
                    "expected `name = \"…\"`, `ram = BYTES` or `modules(field: Type, …)`";
                return Err(option.error(expected));
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(options)
    }
}

/// The methods that are not for scripts.
struct Hooks {
    on_stop: Vec<Ident>,
    on_spawn: Vec<Ident>,
}

/// The block stays as it is even after an error, so that its users raise no errors of their own.
pub fn expand(role: Role, options: TokenStream, mut block: ItemImpl) -> TokenStream {
    let hooks = Hooks {
        on_stop: take_marks(&mut block, "on_stop"),
        on_spawn: take_marks(&mut block, "on_spawn"),
    };
    let added = additions(role, options, &block, &hooks).unwrap_or_else(Error::into_compile_error);
    quote!(#block #added)
}

/// Removes each attribute of this name, and names the methods that had one.
fn take_marks(block: &mut ItemImpl, name: &str) -> Vec<Ident> {
    let mut marked = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        if method.attrs.extract_if(.., |mark| mark.path().is_ident(name)).count() > 0 {
            marked.push(method.sig.ident.clone());
        }
    }
    marked
}

fn additions(
    role: Role,
    options: TokenStream,
    block: &ItemImpl,
    hooks: &Hooks,
) -> Result<TokenStream> {
    let options = Options::parse(role, options)?;
    if block.trait_.is_some() {
        let message = "this attribute goes on a plain `impl` block, not on a trait's";
        return Err(Error::new_spanned(&block.self_ty, message));
    }
    if role == Role::Firmware && !block.generics.params.is_empty() {
        let message = "a firmware has one table of functions, so it cannot be generic; \
            name its types and write `'static`, or make this block a `#[puce_vm::module]`";
        return Err(Error::new_spanned(&block.generics, message));
    }
    let mut functions = Vec::new();
    let mut errors = Vec::new();
    for item in &block.items {
        if let ImplItem::Fn(method) = item
            && !hooks.on_stop.contains(&method.sig.ident)
            && !hooks.on_spawn.contains(&method.sig.ident)
        {
            match Function::parse(&options.prefix, method) {
                Ok(function) => functions.push(function),
                Err(error) => errors.push(error.into_compile_error()),
            }
        }
    }
    let module = module(block, &functions, hooks);
    let firmware = (role == Role::Firmware).then(|| firmware(&block.self_ty, &options));
    Ok(quote!(#(#errors)* #module #firmware))
}

fn module(block: &ItemImpl, functions: &[Function], hooks: &Hooks) -> TokenStream {
    let Hooks { on_stop, on_spawn } = hooks;
    let watches_spawns = !on_spawn.is_empty();
    let (generics, _, bounds) = block.generics.split_for_impl();
    let this = &block.self_ty;
    let count = functions.len();
    let declarations = functions.iter().map(Function::declaration);
    let rows = functions.iter().enumerate().map(|(index, function)| function.row(index));
    quote! {
        impl #generics ::puce_vm::embed::Module for #this #bounds {
            const DECLARATIONS: &'static [::puce_vm::embed::Declaration] = &[#(#declarations),*];
            const WATCHES_SPAWNS: bool = #watches_spawns;

            fn stop(&mut self) {
                #(Self::#on_stop(self);)*
            }

            #[inline]
            fn spawned(&mut self, _task: u8) {
                #(Self::#on_spawn(self, _task);)*
            }
        }

        impl #generics #this #bounds {
            /// The rows for the function table of a firmware that holds this module.
            #[doc(hidden)]
            #[allow(unused_assignments, unused_mut, unused_variables)]
            pub const fn puce_functions<PuceHost>() -> [::puce_vm::Function<PuceHost>; #count]
            where
                PuceHost: ::puce_vm::Host + ::puce_vm::embed::Holds<Self>,
            {
                [#(#rows),*]
            }
        }
    }
}

fn firmware(this: &Type, options: &Options) -> TokenStream {
    let holds = options.modules.iter().map(|(field, module)| {
        quote_spanned! {module.span()=>
            impl ::puce_vm::embed::Holds<#module> for #this {
                #[inline]
                fn module(&mut self) -> &mut #module {
                    &mut self.#field
                }
            }
        }
    });
    let fields: Vec<_> = options.modules.iter().map(|(field, _)| field).collect();
    let modules: Vec<_> = options.modules.iter().map(|(_, module)| module).chain([this]).collect();
    let ram = match &options.ram {
        Some(bytes) => quote!(::core::option::Option::Some(#bytes)),
        None => quote!(::core::option::Option::None),
    };
    quote! {
        const _: () = {
            use ::puce_vm::embed as puce_embed;

            #(#holds)*

            const PUCE_MODULES: &[&[puce_embed::Declaration]] =
                &[#(<#modules as puce_embed::Module>::DECLARATIONS),*];
            // The hook's row is cut off the table's end unless a module needs it.
            const PUCE_HOOK: ::puce_vm::Function<#this> = ::puce_vm::Function::on_spawn(|host, task| {
                #(puce_embed::Module::spawned(&mut host.#fields, task);)*
                puce_embed::Module::spawned(host, task);
            });
            const PUCE_HOOKS: usize = (#(<#modules as puce_embed::Module>::WATCHES_SPAWNS)|*) as usize;
            const PUCE_COUNT: usize = PUCE_HOOKS #(+ <#modules as puce_embed::Module>::DECLARATIONS.len())*;
            const PUCE_LENGTH: usize = puce_embed::Text::<0>::interface(PUCE_MODULES, #ram).length;
            const PUCE_TEXT: puce_embed::Text<PUCE_LENGTH> =
                puce_embed::Text::interface(PUCE_MODULES, #ram);

            #[cfg(not(any(target_vendor = "apple", target_family = "wasm", windows)))]
            #[used]
            #[unsafe(link_section = ".puce.interface")]
            static PUCE_INTERFACE: [u8; PUCE_LENGTH] = PUCE_TEXT.bytes;

            impl ::puce_vm::Firmware for #this {
                const FUNCTIONS: &'static [::puce_vm::Function<Self>] =
                    &puce_embed::join::<Self, PUCE_COUNT>(&[#(&<#modules>::puce_functions(),)* &[PUCE_HOOK]]);

                const INTERFACE: &'static str = PUCE_TEXT.as_str();

                fn stop(&mut self) {
                    #(puce_embed::Module::stop(&mut self.#fields);)*
                    puce_embed::Module::stop(self);
                }
            }
        };
    }
}
