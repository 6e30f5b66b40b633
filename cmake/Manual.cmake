# A script: fills the manual page's TEMPLATE with the parts of `PERFCONV help all`, and writes OUTPUT.

execute_process(COMMAND ${PERFCONV} help all OUTPUT_VARIABLE help RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${PERFCONV} help all failed: ${failed}")
endif()

string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" help "${help}")
# Two spaces part an entry from its description, which may go on in deeply indented lines.
string(REGEX REPLACE "\n    +" "  " help "${help}")

if(NOT help MATCHES "^Usage:(.*)\n\nExamples:(.*)\n\nFormats:(.*)\n\n(Input and output:.*)\n\nExit status:(.*)\n$")
  message(FATAL_ERROR "help all no longer has the layout that the manual page is made from")
endif()
set(usage "${CMAKE_MATCH_1}")
set(examples "${CMAKE_MATCH_2}")
set(formats "${CMAKE_MATCH_3}")
set(options "\n\n${CMAKE_MATCH_4}")
set(statuses "${CMAKE_MATCH_5}")

string(REGEX REPLACE "\n\n([^\n]+):" "\n.SS \\1" options "${options}")
foreach(part usage formats options statuses)
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" ${part} "${${part}}")
  string(REGEX REPLACE "  +" " " ${part} "${${part}}")
endforeach()
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
