//! Operators: how each is written and how tightly it binds.

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`
    Neg,
    /// `!`
    Not,
    /// `~`
    BitNot,
}

impl UnaryOp {
    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOp::Neg => "-",
            UnaryOp::Not => "!",
            UnaryOp::BitNot => "~",
        }
    }
}

macro_rules! binary_operators {
    ($($name:ident $symbol:literal $precedence:literal,)*) => {
        /// An operator between two operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $(#[doc = concat!("`", $symbol, "`")] $name,)*
        }

        impl BinaryOp {
            /// How it is written.
            pub fn symbol(self) -> &'static str {
                match self { $(BinaryOp::$name => $symbol,)* }
            }

            /// The operator that is written `symbol`.
            pub fn from_symbol(symbol: &str) -> Option<BinaryOp> {
                match symbol { $($symbol => Some(BinaryOp::$name),)* _ => None }
            }

            /// Higher binds tighter.
            pub fn precedence(self) -> u8 {
                match self { $(BinaryOp::$name => $precedence,)* }
            }
        }
    };
}

binary_operators! {
    Mul "*" 9, Div "/" 9, Rem "%" 9,
    Add "+" 8, Sub "-" 8,
    Shl "<<" 7, Shr ">>" 7,
    BitAnd "&" 6,
    BitXor "^" 5,
    BitOr "|" 4,
    Eq "==" 3, Ne "!=" 3, Lt "<" 3, Le "<=" 3, Gt ">" 3, Ge ">=" 3,
    And "&&" 2,
    Or "||" 1,
}

impl BinaryOp {
    /// Whether it is one of `== != < <= > >=`.
    pub fn is_comparison(self) -> bool {
        self.precedence() == BinaryOp::Eq.precedence()
    }
}
