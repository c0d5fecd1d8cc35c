// Offsets are those of Elf64_Ehdr, Elf64_Phdr and Elf64_Shdr in elf(5).
const MAGIC_64_BIT_LITTLE_ENDIAN = Buffer.from("\x7fELF\x02\x01", "latin1");
const HEADER = { segmentTable: 32, sectionTable: 40, segmentCount: 56, sectionCount: 60, namesIndex: 62 };
const SEGMENT = { offset: 8, size: 32, bytes: 56 };
const SECTION = { flags: 8, offset: 24, size: 32, bytes: 64 };
const SHF_ALLOC = 2;

/**
 * Drops symbol tables and debug information, which no segment holds and the loader therefore never reads.
 * Anything that is not a 64-bit ELF file comes back as it is. binutils' `strip` would not do: most clients lack it,
 * it knows one CPU, and its output differs between versions.
 */
export function stripElf(file: Buffer): Buffer {
  if (!file.subarray(0, MAGIC_64_BIT_LITTLE_ENDIAN.length).equals(MAGIC_64_BIT_LITTLE_ENDIAN)) return file;
  const segments = table(file, HEADER.segmentTable, HEADER.segmentCount, SEGMENT.bytes);
  const sections = table(file, HEADER.sectionTable, HEADER.sectionCount, SECTION.bytes);
  const namesSection = sections[file.readUInt16LE(HEADER.namesIndex)];
  if (!namesSection) return file;

  const loaded = segments.map((segment) => extent(segment, SEGMENT));
  const names = file.subarray(...extent(namesSection, SECTION));
  const namesAt = Math.max(...loaded.map(([, end]) => end));
  const tableAt = Math.ceil((namesAt + names.length) / 8) * 8;
  // Segments keep their offsets. What lay between them becomes zeros, which cost nothing once compressed.
  const stripped = Buffer.alloc(tableAt + sections.length * SECTION.bytes);
  for (const [start, end] of loaded) file.copy(stripped, start, start, end);
  names.copy(stripped, namesAt);

  // A dropped section leaves an inactive entry, so that the indexes of the others stay valid.
  for (const [index, section] of sections.entries()) {
    const at = tableAt + index * SECTION.bytes;
    if (section === namesSection || section.readUInt32LE(SECTION.flags) & SHF_ALLOC) section.copy(stripped, at);
    if (section === namesSection) stripped.writeBigUInt64LE(BigInt(namesAt), at + SECTION.offset);
  }
  stripped.writeBigUInt64LE(BigInt(tableAt), HEADER.sectionTable);
  return stripped;
}

function table(file: Buffer, offsetField: number, countField: number, entryBytes: number): Buffer[] {
  const start = Number(file.readBigUInt64LE(offsetField));
  return Array.from({ length: file.readUInt16LE(countField) }, (_, index) =>
    file.subarray(start + index * entryBytes, start + (index + 1) * entryBytes),
  );
}

function extent(entry: Buffer, fields: { offset: number; size: number }): [start: number, end: number] {
  const start = Number(entry.readBigUInt64LE(fields.offset));
  return [start, start + Number(entry.readBigUInt64LE(fields.size))];
}
