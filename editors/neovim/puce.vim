" Colours for Puce. Copy this file to ~/.config/nvim/syntax/.
syntax keyword Keyword as const enum extern fn impl import let mut pub self struct var
syntax keyword Statement break catch continue else for if in loop match return spawn try while yield
syntax match Statement /\v<(wait\s+until>|(task|every|step)\ze\s+[-[:keyword:]]|test\ze\s+")/
syntax keyword Type bool duration float i8 i16 i32 i64 int list string u8 u16 u32
syntax keyword Boolean false true
syntax match Number /\v<\d\w*(\.\d\w*)?/
syntax match Character /\v'(\\.[^']*|[^\\'])'/
syntax match puceEscape /\v\\(x\x\x|u\{\x+\}|.)|\{\{|\{[^{}]+\}/ contained
syntax region String start=/"/ end=/"\|$/ contains=puceEscape
syntax match Comment "//.*"
syntax region puceBlockComment start="/\*" end="\*/" contains=puceBlockComment
highlight default link puceEscape Special
highlight default link puceBlockComment Comment
let b:current_syntax = "puce"
