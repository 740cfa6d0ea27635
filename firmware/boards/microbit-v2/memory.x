/* Settings take the last 16K of the flash. */
MEMORY
{
  FLASH   : ORIGIN = 0x00000000, LENGTH = 432K
  SCRIPTS : ORIGIN = 0x0006C000, LENGTH = 64K
  RAM     : ORIGIN = 0x20000000, LENGTH = 128K
}

_puce_scripts_start = ORIGIN(SCRIPTS);
_puce_scripts_end = ORIGIN(SCRIPTS) + LENGTH(SCRIPTS);
