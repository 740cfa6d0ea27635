//! Cuts long text into pieces that print as the whole does.

use crate::print::Format;

/// The most bytes in a piece of text that has no width.
const PIECE_BYTES: usize = 32;
/// The most bytes in one character.
const CHARACTER_BYTES: usize = 4;

/// The first piece of `text` with its format, and the format of the rest if any is left.
pub(super) fn first_piece(text: &[u8], format: Format) -> (&[u8], Format, Option<Format>) {
    if let Some(characters) = format.precision() {
        let shown = text.get(..CHARACTER_BYTES * usize::from(characters)).unwrap_or(text);
        return (shown, format, None);
    }
    // Text that may be shorter than its field has to be measured whole.
    let whole = PIECE_BYTES.max(CHARACTER_BYTES * usize::from(format.width()));
    if text.len() <= whole {
        return (text, format, None);
    }
    // A character has at most three bytes after its first, so a longer run of those belongs to none.
    let is_start = |&at: &usize| text.get(at).is_some_and(|byte| byte & 0xC0 != 0x80);
    let end = (PIECE_BYTES + 1 - CHARACTER_BYTES..=PIECE_BYTES).rfind(is_start);
    let piece = text.get(..end.unwrap_or(PIECE_BYTES)).unwrap_or(text);
    (piece, Format::PLAIN_TEXT, Some(format.without_width()))
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::string::{String, ToString};
    use std::vec::Vec;

    use super::*;
    use crate::print::{Ending, Kind, Printed, Spec};

    #[test]
    fn the_pieces_print_as_the_whole_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let atoms: [&[u8]; 7] =
            [b"a", "é".as_bytes(), "€".as_bytes(), "🦀".as_bytes(), b"\x80", b"\xE2\x82", b"\xF0"];
        for _ in 0..3000 {
            let kinds = random.usize(1..=atoms.len());
            let atoms = (0..random.usize(..200)).map(|_| atoms[random.usize(..kinds)]);
            let text: Vec<u8> = atoms.flatten().copied().collect();
            let spec = random.choice(["", ">9", "^40", "127", ".0", ".30", "*>20.12"]).unwrap();
            let format = Format::new(Kind::Text, Spec::parse(spec).unwrap(), Ending::Line);

            let (mut printed, mut left) = (String::new(), Some((&text[..], format)));
            while let Some((text, format)) = left {
                let (bytes, format, rest) = first_piece(text, format);
                assert!(bytes.len() <= PIECE_BYTES || !spec.is_empty());
                printed += &Printed::Text { bytes, format }.to_string();
                left = rest.map(|format| (&text[bytes.len()..], format));
            }
            assert_eq!(printed, Printed::Text { bytes: &text, format }.to_string());
        }
    }
}
