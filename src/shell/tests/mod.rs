mod files;
mod kinds;
mod outcomes;
mod paths;
mod properties;
mod rtk;
mod runs;
