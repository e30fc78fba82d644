//! Projects written the way the manuals of Vulcan and LeapSQL write them.

mod leapsql;
mod vulcan;
