// The build replaces this file by one with a typed field for each row of the library's table of options.

export interface LibraryOptions {
  [name: string]: unknown;
}
