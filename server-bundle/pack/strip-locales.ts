// ICU's data is one package: a header, a sorted table of offsets, then the items. See `ucmndata.h` in ICU's source.
/** The header from its third byte: the magic, a `UDataInfo` for little-endian ASCII, the format and its version. */
const PACKAGE_MARK = Buffer.from("\xda\x27\x14\0\0\0\0\0\x02\0CmnD\x01", "latin1");
const ENTRY_BYTES = 8;
const OTHER_LOCALE = /\/(?!en[_.]|res_index)[a-z]{2,3}(_\w*)?\.res$/;

/**
 * Blanks ICU's data for every locale but English, as Node's own `small-icu` build leaves it out. The server formats
 * nothing for people, and ICU falls back to its root locale. Encodings, time zones and Unicode's own tables all stay.
 * Changes the file in place; one with no ICU data is left alone.
 */
export function stripLocales(file: Buffer): Buffer {
  const mark = file.indexOf(PACKAGE_MARK);
  if (mark < 0) return file;
  const header = mark - 2;
  const table = file.subarray(header + file.readUInt16LE(header));
  const items = Array.from({ length: table.readUInt32LE(0) }, (_, index) => {
    const entry = Buffer.from(table.subarray(4 + index * ENTRY_BYTES, 4 + (index + 1) * ENTRY_BYTES));
    const nameAt = entry.readUInt32LE(0);
    return { entry, name: table.toString("latin1", nameAt, table.indexOf(0, nameAt)), dataAt: entry.readUInt32LE(4) };
  });

  let kept = 0;
  for (const [index, { entry, name, dataAt }] of items.entries()) {
    // Only the next item's offset tells where one ends, so the last always stays.
    const next = items[index + 1];
    if (next && OTHER_LOCALE.test(name)) table.fill(0, dataAt, next.dataAt);
    else entry.copy(table, 4 + kept++ * ENTRY_BYTES);
  }
  table.writeUInt32LE(kept, 0);
  return file;
}
