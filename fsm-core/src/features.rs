//! Macros through which generated code depends on this crate's features.
//!
//! A `#[cfg]` in generated code would test the features of the user's crate. So each macro here is
//! defined twice, with and without its feature. `__with_x! { { missing } items }` expands to
//! `items` if the feature is on, and to `missing` if it is off.

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "serde")]
macro_rules! __with_serde {
    ({ $($missing:tt)* } $($items:tt)*) => { $($items)* };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "serde"))]
macro_rules! __with_serde {
    ({ $($missing:tt)* } $($items:tt)*) => { $($missing)* };
}

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "alloc")]
macro_rules! __without_alloc {
    ($($error:tt)*) => {};
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "alloc"))]
macro_rules! __without_alloc {
    ($($error:tt)*) => { $($error)* };
}

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "durable")]
macro_rules! __with_durable {
    ({ $($missing:tt)* } $($items:tt)*) => { $($items)* };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "durable"))]
macro_rules! __with_durable {
    ({ $($missing:tt)* } $($items:tt)*) => { $($missing)* };
}

/// Implements the traits of `serde` and `defmt` for a state id, if those features are on.
/// `$former_names` lists the names that its states used to have.
#[doc(hidden)]
#[macro_export]
macro_rules! __optional_traits {
    ($Id:ident, $former_names:expr) => {
        $crate::__with_serde! { {}
            impl $crate::runtime::snapshot::serde::Serialize for $Id {
                fn serialize<__S: $crate::runtime::snapshot::serde::Serializer>(
                    &self,
                    serializer: __S,
                ) -> ::core::result::Result<__S::Ok, __S::Error> {
                    serializer.serialize_str(self.name())
                }
            }

            impl<'de> $crate::runtime::snapshot::serde::Deserialize<'de> for $Id {
                fn deserialize<__D: $crate::runtime::snapshot::serde::Deserializer<'de>>(
                    deserializer: __D,
                ) -> ::core::result::Result<Self, __D::Error> {
                    $crate::runtime::snapshot::read_state_id(deserializer, &$former_names)
                }
            }
        }
        $crate::__format_by_name!($Id);
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "defmt")]
macro_rules! __format_by_name {
    ($Id:ident) => {
        impl $crate::runtime::defmt::Format for $Id {
            fn format(&self, formatter: $crate::runtime::defmt::Formatter<'_>) {
                $crate::runtime::format_name(formatter, self.name());
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "defmt"))]
macro_rules! __format_by_name {
    ($Id:ident) => {};
}
