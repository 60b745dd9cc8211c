# whet_specialize(TARGET SOURCE f.c CONFIG f.json [FUNCTION name] [TUNE options...] [CHECK options...])
#
# No property holds all of a source's flags, and a variant is right only under those that it was tuned with. So the
# source stays in the target, and a compiler launcher emits it under the flags of the very command that compiles it.
cmake_policy(PUSH)
cmake_policy(VERSION 3.10...3.25)

function(whet_specialize target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "SOURCE;CONFIG;FUNCTION" "TUNE;CHECK")
    _whet_check_call()
    get_filename_component(source "${given_SOURCE}" ABSOLUTE)
    get_filename_component(config "${given_CONFIG}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    string(SHA1 key "${source}")
    string(SUBSTRING "${key}" 0 8 key)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.whet/${key}")
    set(launcher "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launcher")

    if(NOT TARGET ${target}-tune)
        foreach(job tune check)
            add_custom_target(${target}-${job})
            add_dependencies(${target}-${job} ${target}) # whose build records the flags
        endforeach()
        # Last of all, so that a launcher which the project sets later is kept too.
        cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _whet_launch ${target})")
    endif()

    get_property(earlier TARGET ${target} PROPERTY _WHET_CONFIG_${key})
    if(NOT earlier)
        set_property(TARGET ${target} PROPERTY _WHET_CONFIG_${key} "${config}")
        _whet_add_source()
        _whet_add_step(check "${config}" --source "${source}" ${given_CHECK})
    elseif(NOT earlier STREQUAL config)
        message(FATAL_ERROR "whet_specialize: ${name} already has the config ${earlier} in ${target}.")
    elseif(given_CHECK)
        message(FATAL_ERROR "whet_specialize: ${name} is checked once, so CHECK goes in the first call for it.")
    endif()

    if(given_FUNCTION)
        list(APPEND given_TUNE --function "${given_FUNCTION}")
    endif()
    _whet_add_step(tune "${source}" -o "${config}" ${given_TUNE})
endfunction()

# The functions below read the variables of whet_specialize().

function(_whet_check_call)
    if(CMAKE_VERSION VERSION_LESS 3.25 OR NOT CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
        set(problem "it needs CMake 3.25 or later, with Makefiles or Ninja")
    elseif(NOT TARGET "${target}")
        set(problem "there is no target ${target}")
    elseif(given_UNPARSED_ARGUMENTS)
        list(GET given_UNPARSED_ARGUMENTS 0 word)
        set(problem "unexpected word ${word}; options of whet go after TUNE or CHECK")
    elseif(NOT given_SOURCE OR NOT given_CONFIG)
        set(problem "it needs a SOURCE and a CONFIG")
    elseif(NOT given_SOURCE MATCHES "\\.c$" OR NOT CMAKE_C_COMPILER_LOADED)
        set(problem "the SOURCE must be a .c file, and the project's languages must include C")
    elseif("--" IN_LIST given_TUNE OR "--" IN_LIST given_CHECK)
        set(problem "compiler flags come from the target, and not from TUNE or CHECK")
    elseif(NOT EXISTS "${WHET_EXECUTABLE}")
        set(problem "the program whet was not found; install it, or set WHET_EXECUTABLE")
    else()
        return()
    endif()
    message(FATAL_ERROR "whet_specialize: ${problem}.")
endfunction()

# Sets `tuned` if `text` names the source, or a file of its name that has moved. Other folders may have namesakes.
function(_whet_find_source)
    set(tuned FALSE PARENT_SCOPE)
    get_filename_component(real_source "${source}" REALPATH)
    get_filename_component(start "${config}" REALPATH)
    get_filename_component(start "${start}" DIRECTORY)
    string(REGEX MATCHALL "\"source\" *: *\"[^\"]*" members "${text}")
    foreach(member IN LISTS members)
        string(REGEX MATCH "[^\"]+$" path "${member}")
        get_filename_component(recorded_name "${path}" NAME)
        get_filename_component(path "${path}" REALPATH BASE_DIR "${start}")
        if(path STREQUAL real_source OR (recorded_name STREQUAL name AND NOT EXISTS "${path}"))
            set(tuned TRUE PARENT_SCOPE)
        endif()
    endforeach()
endfunction()

# Sets `text` to the config's, and `tuned` unless it is known to have nothing for the source. A damaged one counts as
# tuned, so that whet reports it. CMake runs again when the config appears, changes or goes.
function(_whet_read_config)
    string(REGEX REPLACE "[][*?]" "[\\0]" pattern "${config}")
    file(GLOB found CONFIGURE_DEPENDS "${pattern}")
    set(text "")
    if(EXISTS "${config}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${config}")
        file(READ "${config}" text)
    endif()
    string(JSON count ERROR_VARIABLE damage LENGTH "${text}" entries)
    _whet_find_source()
    if(damage AND NOT text STREQUAL "")
        set(tuned TRUE)
    endif()
    set(tuned ${tuned} PARENT_SCOPE)
    set(text "${text}" PARENT_SCOPE)
endfunction()

# Sets `devices` to those that the emitted code may use, as whet emit --device takes them.
function(_whet_find_opencl)
    set(devices cpu PARENT_SCOPE)
    if(NOT tuned OR NOT text MATCHES "<CL/cl\\.h>")
        return()
    endif()
    find_package(OpenCL QUIET)
    if(NOT OpenCL_FOUND)
        message(STATUS "whet: OpenCL was not found, so ${name} gets only its entries for CPUs")
        return()
    endif()
    # An entry for a device may have lost to the CPU's, and then the program should not need OpenCL.
    _whet_link("-Wl,--push-state,--as-needed,${OpenCL_LIBRARY},--pop-state")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY INCLUDE_DIRECTORIES
        "${OpenCL_INCLUDE_DIR}")
    set(devices all PARENT_SCOPE)
endfunction()

function(_whet_add_source)
    _whet_read_config()
    _whet_find_opencl()
    set(depends "${folder}/launch" "${launcher}")
    set(launch "${launcher}" compile "${folder}/$<CONFIG>" "${source}" "${CMAKE_C_COMPILER}" "${WHET_EXECUTABLE}"
        ${devices})
    if(tuned)
        list(APPEND launch "${config}")
        list(APPEND depends "${config}" "${WHET_EXECUTABLE}")
    else()
        list(APPEND launch untuned)
        message(STATUS "whet: ${name} is built as written until the target ${target}-tune has run")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY _WHET_LAUNCHERS ${launch})
    # Make does not notice a change of launcher.
    file(CONFIGURE OUTPUT "${folder}/launch" CONTENT "@launch@\n" @ONLY)

    # OpenMP is on before tuning too, so that tuning does not change what _OPENMP selects.
    find_package(OpenMP QUIET REQUIRED COMPONENTS C)
    separate_arguments(options UNIX_COMMAND "${OpenMP_C_FLAGS}")
    _whet_link(${OpenMP_C_LIBRARIES} m)

    # A source's properties hold for every target in the directory.
    list(TRANSFORM options REPLACE ".+" "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:\\0>")
    target_sources(${target} PRIVATE "${source}")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS ${options})
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS ${depends})
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY SKIP_UNITY_BUILD_INCLUSION TRUE)
endfunction()

# target_link_libraries() would bind the project to one of its two signatures.
function(_whet_link)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${ARGN})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "STATIC|OBJECT")
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${ARGN})
    endif()
endfunction()

# Steps of one target run in turn, even in a parallel build, so that none disturbs the timing of another.
function(_whet_add_step job)
    set(options ${ARGN})
    if(NOT options MATCHES ";--cc[=;]")
        string(STRIP "${CMAKE_C_COMPILER} ${CMAKE_C_COMPILER_ARG1}" compiler)
        list(APPEND options --cc "${compiler}")
    endif()
    add_custom_command(TARGET ${target}-${job} POST_BUILD
        COMMAND "${launcher}" run "${folder}/$<CONFIG>" "${WHET_EXECUTABLE}" ${job} ${options}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
endfunction()

function(_whet_launch target)
    get_property(ours TARGET ${target} PROPERTY _WHET_LAUNCHERS)
    get_property(theirs TARGET ${target} PROPERTY C_COMPILER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER ${ours} ${theirs})
endfunction()

cmake_policy(POP)
