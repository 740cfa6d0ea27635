/* Settings take the 16K of flash after the scripts. */
MEMORY
{
  BOOT2   : ORIGIN = 0x10000000, LENGTH = 0x100
  FLASH   : ORIGIN = 0x10000100, LENGTH = 1024K - 0x100
  SCRIPTS : ORIGIN = 0x10100000, LENGTH = 64K
  RAM     : ORIGIN = 0x20000000, LENGTH = 256K
}

_puce_scripts_start = ORIGIN(SCRIPTS);
_puce_scripts_end = ORIGIN(SCRIPTS) + LENGTH(SCRIPTS);
