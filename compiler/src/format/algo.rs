//! Where the tokens of an `.algo` file go: one statement a line, and keywords as they are best
//! written.

use super::layout::spacing;
use super::writer::{Gap, Placement, Writer};
use crate::syntax::algo_keyword;
use crate::syntax::token::{Kind, Token};

pub(super) fn write(tokens: &[Token], writer: &mut Writer) {
    let mut level = 0;
    let mut previous = (None::<Token>, "");
    for &token in tokens {
        let written = writer.source(token.span);
        let text = algo_keyword(written).unwrap_or(written);
        let closes = matches!(text, "Sinon" | "Fin");
        level -= usize::from(closes);
        let place = match previous {
            (Some(before), before_text) if !token.starts_entry && !closes => {
                let gap = match token.kind {
                    _ if before_text == "non" => Gap::None,
                    Kind::Colon => Gap::Space,
                    Kind::Semicolon | Kind::Comma | Kind::CloseParen => Gap::None,
                    _ if token.starts_line
                        && matches!(before.kind, Kind::Operator(_) | Kind::Comma) =>
                    {
                        Gap::Line
                    }
                    _ => spacing(before, token),
                };
                Placement { gap, level: level + 1, closes }
            }
            _ => Placement { gap: Gap::Line, level, closes },
        };
        writer.token(text, token.span, place);
        if matches!(text, "Début" | "alors" | "Sinon") {
            level += 1;
            writer.opened();
        }
        previous = (Some(token), text);
    }
}
