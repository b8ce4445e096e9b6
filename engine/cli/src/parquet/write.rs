//! Writes a trace as a Parquet table.

use numalab_base::warning::Warning;
use numalab_model::trace::Trace;
use numalab_model::trace::export::description::Description;
use numalab_model::trace::export::table::{self, Cells, Column, Rows};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, FloatType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use std::io::Write;
use std::sync::Arc;

const GROUP_ROWS: usize = 1 << 20;

pub fn write(trace: &Trace, warnings: &[Warning], out: impl Write + Send) -> Result<()> {
    let (columns, all) = (table::columns(trace), Rows::of(trace));
    let description = Description::of(trace, warnings).map_err(std::io::Error::from)?;
    let fields = columns.iter().map(|Column { name, cells }| match cells {
        Cells::Whole(_) => format!("optional int64 {name};"),
        Cells::Address => format!("optional int64 {name} (INTEGER(64,false));"),
        Cells::Real(_) => format!("optional float {name};"),
        Cells::Text(_) | Cells::Description => format!("optional binary {name} (STRING);"),
    });
    let schema = parse_message_type(&format!("message samples {{ {} }}", fields.collect::<String>()))?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
    let rows = table::row_count(trace, &description);
    for first in (0..rows).step_by(GROUP_ROWS) {
        let rows = first..rows.min(first + GROUP_ROWS);
        let samples = || rows.clone().map(|row| all.get(row));
        let mut group = writer.next_row_group()?;
        for column in &columns {
            let Some(out) = group.next_column()? else { break };
            match column.cells {
                Cells::Whole(cell) => {
                    fill::<Int64Type>(out, samples().map(|sample| cell(sample?).map(u64::cast_signed)))
                }
                Cells::Address => {
                    fill::<Int64Type>(out, samples().map(|sample| Some(sample?.sample.address.cast_signed())))
                }
                Cells::Real(cell) => fill::<FloatType>(out, samples().map(|sample| sample.map(cell))),
                Cells::Text(cell) => {
                    fill::<ByteArrayType>(out, samples().map(|sample| cell(sample?).map(ByteArray::from)))
                }
                Cells::Description => {
                    fill::<ByteArrayType>(out, rows.clone().map(|row| Some(description.cell(row).into())))
                }
            }?;
        }
        group.close()?;
    }
    writer.close().map(drop)
}

fn fill<T: DataType>(
    mut out: SerializedColumnWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let (mut values, mut present) = (Vec::new(), Vec::new());
    for value in cells {
        present.push(i16::from(value.is_some()));
        values.extend(value);
    }
    out.typed::<T>().write_batch(&values, Some(&present), None)?;
    out.close()
}
