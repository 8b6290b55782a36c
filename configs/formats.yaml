formats:
  # The encoding of text files that have no byte-order mark and are not UTF-8. null: detected.
  encoding: null
  # The longest line, or record, that is read.
  max_line_mb: 128.0
  # The most lists and objects that may lie one inside another in a record.
  max_depth: 100
  # The largest file that the page accepts as an upload.
  max_upload_mb: 512.0
  # The most that one compressed file may unpack to.
  max_decompressed_gb: 20.0
