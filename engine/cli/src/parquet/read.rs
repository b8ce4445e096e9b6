//! Reads a Parquet table as CSV, so that its columns are known by the same names and checked by the same rules.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;
use std::io::Write;

/// So many rows of every column fit in the processor's cache.
const BATCH_ROWS: usize = 2048;

/// One column's cells in a batch of rows. Cells that repeat the one above share its text.
#[derive(Default)]
struct Cells {
    text: Vec<u8>,
    bounds: Vec<(usize, usize)>,
}

pub fn as_csv(file: impl ChunkReader + 'static, limit_bytes: u64) -> Result<Vec<u8>> {
    let (reader, mut csv) = (SerializedFileReader::new(file)?, Vec::new());
    let all = reader.metadata().file_metadata().schema_descr().columns().iter().enumerate();
    // Lists and structures hold nothing that a sample has.
    let columns = Vec::from_iter(
        all.filter(|(_, column)| column.path().parts().len() == 1 && column.max_rep_level() == 0),
    );
    for (at, (_, column)) in columns.iter().enumerate() {
        write_quoted(&mut csv, column.name().as_bytes());
        csv.push(separator(at, columns.len()));
    }
    let mut batch = Vec::from_iter(columns.iter().map(|_| Cells::default()));
    for group in 0..reader.num_row_groups() {
        let group = reader.get_row_group(group)?;
        let mut readers =
            columns.iter().map(|&(at, _)| group.get_column_reader(at)).collect::<Result<Vec<_>>>()?;
        loop {
            for ((cells, reader), (_, column)) in batch.iter_mut().zip(&mut readers).zip(&columns) {
                cells.read(reader, column)?;
            }
            if write_rows(&mut csv, &batch, limit_bytes)? == 0 {
                break;
            }
        }
    }
    Ok(csv)
}

fn separator(column: usize, columns: usize) -> u8 {
    if column + 1 == columns { b'\n' } else { b',' }
}

/// Gives their number.
fn write_rows(csv: &mut Vec<u8>, batch: &[Cells], limit_bytes: u64) -> Result<usize> {
    let rows = batch.first().map_or(0, |cells| cells.bounds.len());
    if batch.iter().any(|cells| cells.bounds.len() != rows) {
        return Err(ParquetError::General("its columns differ in length".into()));
    }
    for row in 0..rows {
        for (at, Cells { text, bounds }) in batch.iter().enumerate() {
            csv.extend_from_slice(&text[bounds[row].0..bounds[row].1]);
            csv.push(separator(at, batch.len()));
        }
        if csv.len() as u64 > limit_bytes {
            let message = format!("as text the table takes more than {} GiB", limit_bytes >> 30);
            return Err(ParquetError::General(message));
        }
    }
    Ok(rows)
}

impl Cells {
    /// Replaces them with the next batch.
    fn read(&mut self, reader: &mut ColumnReader, column: &ColumnDescPtr) -> Result<()> {
        match reader {
            ColumnReader::BoolColumnReader(own) => self.fill(own, column, |&value| Ok(Field::Bool(value))),
            ColumnReader::Int32ColumnReader(own) => {
                self.fill(own, column, |&value| Ok(Field::convert_int32(column, value)))
            }
            ColumnReader::Int64ColumnReader(own) => {
                self.fill(own, column, |&value| Ok(Field::convert_int64(column, value)))
            }
            ColumnReader::Int96ColumnReader(own) => {
                self.fill(own, column, |&value| Ok(Field::convert_int96(column, value)))
            }
            ColumnReader::FloatColumnReader(own) => self.fill(own, column, |&value| Ok(Field::Float(value))),
            ColumnReader::DoubleColumnReader(own) => {
                self.fill(own, column, |&value| Ok(Field::Double(value)))
            }
            ColumnReader::ByteArrayColumnReader(own) => {
                self.fill(own, column, |value| Field::convert_byte_array(column, value.clone()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(own) => {
                self.fill(own, column, |value| Field::convert_byte_array(column, value.clone().into()))
            }
        }
    }

    fn fill<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        column: &ColumnDescPtr,
        as_field: impl Fn(&T::T) -> Result<Field>,
    ) -> Result<()> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let (rows, ..) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?;
        self.text.clear();
        self.bounds.clear();
        let (mut values, mut above) = (values.iter(), (None, (0, 0)));
        for row in 0..rows {
            let is_null = levels.get(row).is_some_and(|&level| level < column.max_def_level());
            let value = if is_null { None } else { values.next() };
            if value != above.0 {
                let start = self.text.len();
                write_cell(&mut self.text, &value.map_or(Ok(Field::Null), &as_field)?)?;
                above = (value, (start, self.text.len()));
            }
            self.bounds.push(above.1);
        }
        Ok(())
    }
}

fn write_cell(out: &mut Vec<u8>, field: &Field) -> std::io::Result<()> {
    let mut digits = itoa::Buffer::new();
    match field {
        Field::Null => {}
        Field::Str(text) => write_quoted(out, text.as_bytes()),
        // Tools without unsigned numbers hold kernel addresses as negative ones. -1 means unknown.
        Field::Long(number) if *number < -1 => out.extend(digits.format(number.cast_unsigned()).as_bytes()),
        Field::Long(number) => out.extend(digits.format(*number).as_bytes()),
        Field::ULong(number) => out.extend(digits.format(*number).as_bytes()),
        Field::Int(number) => out.extend(digits.format(*number).as_bytes()),
        // These have lost digits, and in this form they are refused as addresses.
        Field::Float(number) if *number > 16_777_216.0 => write!(out, "{number:e}")?,
        Field::Double(number) if *number > 9e15 => write!(out, "{number:e}")?,
        Field::Float(number) => write!(out, "{number}")?,
        Field::Double(number) => write!(out, "{number}")?,
        Field::TimestampMillis(time) => write!(out, "{time} ms")?,
        Field::TimestampMicros(time) => write!(out, "{time} us")?,
        other => write_quoted(out, other.to_string().trim_end_matches('.').as_bytes()),
    }
    Ok(())
}

/// On one line, so that a line's number tells the row.
fn write_quoted(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        match byte {
            b'"' => out.extend(b"\"\""),
            b'\r' | b'\n' => out.push(b' '),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
