<?xml version="1.0" encoding="UTF-8"?>
<story format="nfg-story" version="1" outcome="4">
 <things>
  <thing name="offscreen" display="offscreen" is_room="true"/>
  <thing name="you" display="you" is_room="true"/>
  <thing name="hold" display="hold" is_room="true"/>
  <thing name="lamp" display="lamp" is_room="false"/>
 </things>
 <variables>
  <variable name="offscreen" kind="location" min="0" max="0" initial="0"/>
  <variable name="you" kind="location" min="0" max="2" initial="2"/>
  <variable name="hold" kind="location" min="0" max="2" initial="0"/>
  <variable name="lamp" kind="location" min="0" max="2" initial="2"/>
  <variable name="game" kind="outcome" min="0" max="2" initial="0">
   <labels>
    <item value="playing"/>
    <item value="win"/>
    <item value="lose"/>
   </labels>
  </variable>
 </variables>
 <endings/>
 <graphs/>
 <verbs/>
 <nouns/>
 <commands>
  <command key="kick hatch" actions="2"/>
  <command key="open hatch" actions="1"/>
  <command key="take lamp" actions="0"/>
 </commands>
 <actions>
  <action rooms="0 2" replacers="" takes_time="true">
   <spellings>
    <item value="take lamp"/>
   </spellings>
   <exists>
    <all>
     <parts/>
    </all>
   </exists>
   <body>
    <require>
     <condition>
      <same holds="true">
       <left>
        <read variable="3"/>
       </left>
       <right>
        <read variable="1"/>
       </right>
      </same>
     </condition>
    </require>
    <set variable="3">
     <value>
      <constant value="1"/>
     </value>
    </set>
    <say>
     <text>
      <plain value="Taken."/>
     </text>
    </say>
   </body>
  </action>
  <action rooms="0 2" replacers="" takes_time="true">
   <spellings>
    <item value="open hatch"/>
   </spellings>
   <exists>
    <all>
     <parts/>
    </all>
   </exists>
   <body>
    <require>
     <condition>
      <any>
       <parts/>
      </any>
     </condition>
     <text>
      <plain value="Stuck."/>
     </text>
    </require>
   </body>
  </action>
  <action rooms="0 2" replacers="" takes_time="true">
   <spellings>
    <item value="kick hatch"/>
   </spellings>
   <exists>
    <all>
     <parts/>
    </all>
   </exists>
   <body>
    <require>
     <condition>
      <is variable="3" ranges="1 1"/>
     </condition>
    </require>
    <chance times="10" out_of="100">
     <then>
      <ensure fault="the story would be both won and lost">
       <condition>
        <is variable="4" ranges="-9007199254740991 1 3 9007199254740991"/>
       </condition>
      </ensure>
      <ensure fault="game is so already">
       <condition>
        <is variable="4" ranges="-9007199254740991 0 2 9007199254740991"/>
       </condition>
      </ensure>
      <set variable="4">
       <value>
        <constant value="1"/>
       </value>
      </set>
     </then>
     <otherwise>
      <chance times="50" out_of="100">
       <then>
        <say>
         <text>
          <plain value="Ouch."/>
         </text>
        </say>
       </then>
       <otherwise/>
      </chance>
     </otherwise>
    </chance>
   </body>
  </action>
 </actions>
 <scripts/>
 <start>
  <chance times="50" out_of="100">
   <then>
    <say>
     <text>
      <plain value="It is raining."/>
     </text>
    </say>
   </then>
   <otherwise/>
  </chance>
 </start>
 <after_turn/>
 <routines>
  <routine>
   <body>
    <if>
     <arms/>
     <otherwise/>
    </if>
   </body>
  </routine>
  <routine>
   <body>
    <if>
     <arms/>
     <otherwise/>
    </if>
   </body>
  </routine>
 </routines>
 <assertions/>
</story>
