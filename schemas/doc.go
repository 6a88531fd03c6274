// Package schemas holds the JSON Schemas of rdmacheck's file formats, and a
// sample of each format that every later release must open.
package schemas
