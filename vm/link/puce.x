/* Keeps the text of a firmware's interface in its ELF file, and out of its flash. */
SECTIONS
{
  .puce.interface 0 (INFO) : { KEEP(*(.puce.interface)) }
}
