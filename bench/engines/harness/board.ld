/* The command line defines `flash`, `ram`, `stack_top` and `payload`. */
ENTRY(boot)
SECTIONS
{
  .text flash : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }
  .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; }
  .data ram : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.* COMMON) . = ALIGN(8); end = .; }
}
