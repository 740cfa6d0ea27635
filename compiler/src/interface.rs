//! The border between a script and its firmware: which types cross it, and the canonical text of a
//! signature, whose hash links the two sides.

use puce_vm::embed::RAM_PREFIX;

use crate::typed::{Parameter, Signature, Type};

/// Whether values of `ty` pass in cells, as an entry point's arguments and any result must.
pub fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Int(_) | Type::Float | Type::Duration | Type::Enum(_))
}

/// Whether a firmware function can take a `ty`.
pub fn is_argument(ty: &Type) -> bool {
    is_scalar(ty) || ty.is_view() && ty.item() == Some(&Type::U8)
}

/// A signature without spaces or parameter names: `i2c.read(int,int,mut[u8])`, `run(int)->int`.
/// An enum is spelt out, `Pull{None=0,Up=1,Down=2}`, so that the two sides agree on its values.
pub fn canonical(name: &str, signature: &Signature) -> String {
    let parameter = |Parameter { ty, mutable }: &Parameter| {
        format!("{}{}", if *mutable { "mut" } else { "" }, canonical_type(ty))
    };
    let parameters: Vec<String> = signature.parameters.iter().map(parameter).collect();
    match &signature.result {
        Type::Unit => format!("{name}({})", parameters.join(",")),
        result => format!("{name}({})->{}", parameters.join(","), canonical_type(result)),
    }
}

fn canonical_type(ty: &Type) -> String {
    let Type::Enum(definition) = ty else { return ty.to_string() };
    let variants: Vec<String> =
        definition.variants.iter().map(|(name, value)| format!("{name}={value}")).collect();
    format!("{}{{{}}}", definition.name, variants.join(","))
}

/// The bytes of RAM that an interface's `// ram: N` lines lend to a script, or which one is wrong.
pub fn ram_limit(interface: &str) -> Result<Option<u32>, String> {
    let lines = interface.trim_start_matches('\u{FEFF}').lines();
    lines.filter_map(|line| line.strip_prefix(RAM_PREFIX)).try_fold(None, |most, bytes| {
        let size = bytes
            .trim()
            .parse()
            .map_err(|why| format!("`{RAM_PREFIX}{bytes}` is not a size: {why}"))?;
        Ok(Some(size).max(most))
    })
}
