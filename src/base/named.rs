//! Enums whose variants have fixed names in files, flags and reports.

/// Declares an enum with `ALL`, `name`, `Display` and `FromStr`.
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $enum:ident {
            $($(#[$variant_attribute:meta])* $variant:ident = $name:literal,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        $visibility enum $enum {
            $($(#[$variant_attribute])* #[serde(rename = $name)] $variant,)+
        }

        impl $enum {
            /// Every variant.
            $visibility const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The name that files and flags use.
            $visibility const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $enum {
            type Err = crate::base::error::Error;

            fn from_str(name: &str) -> crate::base::error::Result<Self> {
                let unknown = || {
                    let names = [$($name),+].join(", ");
                    crate::base::error::Error::setting(format!("{name:?} is not one of: {names}"))
                };
                Self::ALL.iter().copied().find(|it| it.name() == name).ok_or_else(unknown)
            }
        }
    };
}

pub(crate) use named_enum;
