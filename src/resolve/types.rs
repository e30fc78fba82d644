//! Column types.

use std::sync::Arc;

use crate::dialect::Engine;

/// The types that PostgreSQL and DuckDB compute with, and any other as its author spelt it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    HugeInt,
    /// Precision and scale.
    Decimal(Option<(u16, u16)>),
    Real,
    Double,
    Text,
    Varchar(Option<u32>),
    Char(Option<u32>),
    Date,
    Time,
    Timestamp,
    TimestampTz,
    Interval,
    Uuid,
    Json,
    Jsonb,
    Array(Arc<Type>),
    Spelt(TypeFamily, Arc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeFamily {
    Boolean,
    Number,
    Text,
    Date,
    Timestamp,
    TimestampTz,
    Array,
    Json,
    Other,
}

impl Type {
    /// Reads a type as written in a cast or a declaration.
    pub fn parse(text: &str, engine: Engine) -> Self {
        let text = text.trim();
        let exact = matches!(engine, Engine::Postgres | Engine::DuckDb);
        if exact && let Some(element) = text.strip_suffix("[]") {
            return Self::parse(element, engine).array(engine);
        }
        let (name, sizes) = name_and_sizes(text);
        let known = sizes.filter(|_| exact).and_then(|sizes| named(&name, &sizes, engine));
        known.unwrap_or_else(|| {
            let family =
                if text.ends_with(']') { TypeFamily::Array } else { family(&name, engine) };
            Self::Spelt(family, text.into())
        })
    }

    /// PostgreSQL has no arrays of arrays, only more dimensions.
    pub fn array(self, engine: Engine) -> Self {
        match self {
            Self::Array(_) if engine == Engine::Postgres => self,
            element => Self::Array(Arc::new(element)),
        }
    }

    pub fn family(&self) -> TypeFamily {
        match self {
            Self::Boolean => TypeFamily::Boolean,
            Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt | Self::HugeInt => {
                TypeFamily::Number
            }
            Self::Decimal(_) | Self::Real | Self::Double => TypeFamily::Number,
            Self::Text | Self::Varchar(_) | Self::Char(_) => TypeFamily::Text,
            Self::Date => TypeFamily::Date,
            Self::Timestamp => TypeFamily::Timestamp,
            Self::TimestampTz => TypeFamily::TimestampTz,
            Self::Json | Self::Jsonb => TypeFamily::Json,
            Self::Array(_) => TypeFamily::Array,
            Self::Time | Self::Interval | Self::Uuid => TypeFamily::Other,
            Self::Spelt(family, _) => *family,
        }
    }

    /// The type as `engine` spells it.
    pub fn sql(&self, engine: Engine) -> String {
        let postgres = engine == Engine::Postgres;
        let name = match self {
            Self::Decimal(Some((precision, scale))) => {
                return format!("DECIMAL({precision}, {scale})");
            }
            Self::Varchar(Some(length)) => return format!("VARCHAR({length})"),
            Self::Char(Some(length)) => return format!("CHAR({length})"),
            Self::Array(element) => return element.sql(engine) + "[]",
            Self::Spelt(_, text) => text,
            Self::Boolean => "BOOLEAN",
            Self::TinyInt if !postgres => "TINYINT",
            Self::TinyInt | Self::SmallInt => "SMALLINT",
            Self::Int => "INT",
            Self::BigInt => "BIGINT",
            Self::HugeInt if !postgres => "HUGEINT",
            Self::HugeInt | Self::Decimal(None) => "DECIMAL",
            Self::Real => "REAL",
            Self::Double if postgres => "DOUBLE PRECISION",
            Self::Double => "DOUBLE",
            Self::Char(None) if postgres => "BPCHAR",
            Self::Text | Self::Char(None) => "TEXT",
            Self::Varchar(None) => "VARCHAR",
            Self::Date => "DATE",
            Self::Time => "TIME",
            Self::Timestamp => "TIMESTAMP",
            Self::TimestampTz => "TIMESTAMPTZ",
            Self::Interval => "INTERVAL",
            Self::Uuid => "UUID",
            Self::Jsonb if postgres => "JSONB",
            Self::Json | Self::Jsonb => "JSON",
        };
        name.to_owned()
    }
}

/// `Timestamp(3) with time zone` is `timestamp with time zone` and `[3]`. The sizes are `None`
/// where the brackets hold anything but numbers.
fn name_and_sizes(text: &str) -> (String, Option<Vec<u32>>) {
    let Some((before, rest)) = text.split_once(['(', '<']) else {
        return (text.to_ascii_lowercase(), Some(vec![]));
    };
    let (inside, after) = rest.rsplit_once(')').unwrap_or((rest, ""));
    let sizes = inside.split(',').map(|size| size.trim().parse().ok()).collect();
    ((before.trim_end().to_owned() + after).to_ascii_lowercase(), sizes)
}

fn named(name: &str, sizes: &[u32], engine: Engine) -> Option<Type> {
    let duckdb = engine == Engine::DuckDb;
    let decimal = |precision: u32, scale: u32| {
        Some(Type::Decimal(Some((precision.try_into().ok()?, scale.try_into().ok()?))))
    };
    Some(match (name, sizes) {
        ("boolean" | "bool", []) => Type::Boolean,
        ("tinyint" | "int1", []) => Type::TinyInt,
        ("smallint" | "int2", []) => Type::SmallInt,
        ("int" | "integer" | "int4", []) => Type::Int,
        ("bigint" | "int8" | "int64" | "long", []) => Type::BigInt,
        ("hugeint" | "int128", []) => Type::HugeInt,
        ("decimal" | "numeric" | "dec", []) => Type::Decimal(duckdb.then_some((18, 3))),
        ("decimal" | "numeric" | "dec", &[precision]) => decimal(precision, 0)?,
        ("decimal" | "numeric" | "dec", &[precision, scale]) => decimal(precision, scale)?,
        ("float", []) if duckdb => Type::Real,
        ("real" | "float4", []) | ("float", [..=24]) => Type::Real,
        ("double" | "double precision" | "float8", []) | ("float", _) => Type::Double,
        ("text" | "string", []) => Type::Text,
        ("varchar" | "character varying" | "char" | "character" | "bpchar", _) if duckdb => {
            Type::Text
        }
        ("varchar" | "character varying", _) => Type::Varchar(sizes.first().copied()),
        ("char" | "character", _) => Type::Char(sizes.first().copied().or(Some(1))),
        ("bpchar", _) => Type::Char(sizes.first().copied()),
        ("date", []) => Type::Date,
        ("time" | "time without time zone", []) => Type::Time,
        ("timestamp" | "timestamp without time zone" | "datetime", []) => Type::Timestamp,
        ("timestamptz" | "timestamp with time zone", []) => Type::TimestampTz,
        ("interval", []) => Type::Interval,
        ("uuid", []) => Type::Uuid,
        ("json", []) => Type::Json,
        ("jsonb", []) => Type::Jsonb,
        _ => return None,
    })
}

fn family(name: &str, engine: Engine) -> TypeFamily {
    let zoned_by_default = matches!(engine, Engine::BigQuery | Engine::Spark | Engine::Databricks);
    let sized = |prefix: &str| {
        let size = name.strip_prefix('u').unwrap_or(name).strip_prefix(prefix);
        size.is_some_and(|size| size.bytes().all(|c| c.is_ascii_digit()))
    };
    match name {
        "boolean" | "bool" => TypeFamily::Boolean,
        "integer" | "tinyint" | "smallint" | "mediumint" | "bigint" | "hugeint" | "long"
        | "utinyint" | "usmallint" | "uinteger" | "ubigint" | "uhugeint" | "number" | "numeric"
        | "bignumeric" | "decimal" | "real" | "double" | "double precision" => TypeFamily::Number,
        _ if sized("int") || sized("float") => TypeFamily::Number,
        "text" | "string" | "varchar" | "nvarchar" | "char" | "nchar" | "character"
        | "character varying" | "citext" => TypeFamily::Text,
        "date" => TypeFamily::Date,
        "timestamp" if zoned_by_default => TypeFamily::TimestampTz,
        "timestamptz"
        | "timestamp with time zone"
        | "timestamp_tz"
        | "timestamp_ltz"
        | "timestampltz"
        | "datetimeoffset" => TypeFamily::TimestampTz,
        _ if name.starts_with("timestamp") || name.contains("datetime") => TypeFamily::Timestamp,
        "array" => TypeFamily::Array,
        "json" | "jsonb" | "variant" | "super" => TypeFamily::Json,
        _ => TypeFamily::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_spelling_can_mean_another_type_on_another_engine() {
        let on = |engine, text| Type::parse(text, engine).sql(engine);
        assert_eq!(on(Engine::Postgres, "float"), "DOUBLE PRECISION");
        assert_eq!(on(Engine::DuckDb, "float"), "REAL");
        assert_eq!(on(Engine::Postgres, "Numeric"), "DECIMAL");
        assert_eq!(on(Engine::DuckDb, "Numeric"), "DECIMAL(18, 3)");
        assert_eq!(on(Engine::Postgres, "character varying (3)[][]"), "VARCHAR(3)[]");
        assert_eq!(on(Engine::DuckDb, "character varying (3)[][]"), "TEXT[][]");
    }

    #[test]
    fn other_types_keep_their_spelling_and_have_a_family() {
        for (engine, text, family) in [
            (Engine::Postgres, "timestamp(3) with time zone", TypeFamily::TimestampTz),
            (Engine::DuckDb, "STRUCT(a INT)", TypeFamily::Other),
            (Engine::Snowflake, "NUMBER(38, 0)", TypeFamily::Number),
            (Engine::BigQuery, "TIMESTAMP", TypeFamily::TimestampTz),
            (Engine::BigQuery, "ARRAY<INT64>", TypeFamily::Array),
            (Engine::Trino, "interval", TypeFamily::Other),
        ] {
            let parsed = Type::parse(text, engine);
            assert_eq!((parsed.sql(engine).as_str(), parsed.family()), (text, family));
        }
    }
}
